/* A free-list allocator wrapped in Oscar's pool API. A closed session's slot goes straight to the
 * next session, yet the stale pointer faults instead of reading that session's data. */
#include <err.h>
#include <oscar/pool.h>
#include <stdio.h>
#include <stdlib.h>

struct session {
  char user[48];
};

union slot {
  union slot *next_free; /* canonical */
  struct session session;
};

enum { SLOTS = 1 << 20 };

static union slot *slots;
static size_t slots_used;
static union slot *free_list;

static void push_free(union slot *slot) {
  slot->next_free = free_list;
  free_list = slot;
}

static struct session *session_alloc(void) {
  union slot *slot = free_list;
  if (slot) {
    free_list = slot->next_free;
  } else if (slots_used < SLOTS) {
    slot = &slots[slots_used++];
  } else {
    return NULL;
  }
  struct session *shadow = oscar_shadow(slot, sizeof *slot);
  if (!shadow) push_free(slot);
  return shadow;
}

static void session_free(struct session *session) {
  union slot *slot = oscar_unshadow(session);
  if (slot) push_free(slot); /* otherwise the shadow still works, so the slot stays out of use */
}

static struct session *log_in(const char *user) {
  struct session *session = session_alloc();
  if (!session) errx(EXIT_FAILURE, "no room for a session");
  snprintf(session->user, sizeof session->user, "%s", user);
  printf("%s has slot %p, as %p\n", user, oscar_canonical(session), (void *)session);
  return session;
}

int main(void) {
  setlinebuf(stdout);
  slots = oscar_pool_map(SLOTS * sizeof *slots);
  if (!slots) err(EXIT_FAILURE, "oscar_pool_map");

  struct session *guest = log_in("guest");
  session_free(guest);
  log_in("admin");
  printf("the guest's stale session now starts with '%c'\n", guest->user[0]);
  return EXIT_SUCCESS;
}
