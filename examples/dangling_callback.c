/* A timer is freed while the event loop still points at it. On glibc the next timer takes its
 * memory, so the loop silently calls the wrong function. On Oscar the program stops at that call.
 */
#include <stdio.h>
#include <stdlib.h>

struct timer {
  const char *account;
  void (*callback)(const char *account);
};

static struct timer *pending;

static void send_reminder(const char *account) {
  printf("sent a reminder to %s\n", account);
}

static void delete_account(const char *account) {
  printf("DELETED the account of %s\n", account);
}

static struct timer *new_timer(void (*callback)(const char *), const char *account) {
  struct timer *timer = malloc(sizeof *timer);
  if (!timer) {
    perror("malloc");
    exit(EXIT_FAILURE);
  }
  *timer = (struct timer){account, callback};
  return timer;
}

int main(void) {
  setlinebuf(stdout);

  puts("scheduling a reminder for alice");
  pending = new_timer(send_reminder, "alice");

  puts("cancelling it, but leaving it in the event loop");
  free(pending);

  puts("preparing, but not scheduling, the deletion of bob");
  struct timer *unconfirmed = new_timer(delete_account, "bob");

  puts("running the event loop");
  pending->callback(pending->account); /* NOLINT(clang-analyzer-unix.Malloc): the bug on show */

  free(unconfirmed);
  return EXIT_SUCCESS;
}
