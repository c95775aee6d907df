#include "sweep/victim.h"

#include <stdlib.h>

#include "support/memory.h"

volatile uintptr_t disguised;
static volatile uintptr_t disguised_start;
static size_t victim_size;
static bool shadowed;

static NOINLINE void create(size_t offset) {
  /* Live neighbours keep a quarantined victim's slab in use, so its slot must come back. */
  static char *volatile neighbours[2];
  const bool in_slab = mode() == MODE_QUARANTINE && victim_size < LARGE;
  neighbours[0] = in_slab ? filled(victim_size, 'n') : NULL;
  const char *victim = filled(victim_size, 'v');
  neighbours[1] = in_slab ? filled(victim_size, 'n') : NULL;
  CHECK(neighbours[0] != victim);
  shadowed = protection_of(victim) == OSCAR_SHADOWED;
  disguised_start = ~(uintptr_t)victim;
  disguised = ~((uintptr_t)victim + offset);
}

void create_victim(size_t size, size_t offset) {
  victim_size = size;
  create(offset);
  scrub();
}

static NOINLINE void release(void) {
  free((void *)~disguised_start);
}

void free_victim(void) {
  release();
  scrub();
}

void plant(void *volatile *cell) {
  __asm__ volatile("mov %1, %%rax; not %%rax; mov %%rax, %0; xor %%eax, %%eax"
                   : "=m"(*cell)
                   : "m"(disguised)
                   : "rax");
}

/* Calls nothing: binding a function would spill every register below the wiped part. */
static NOINLINE void wipe_stack(void) {
  UNUSED volatile uintptr_t below[2 * KIB];
  for (size_t i = 0; i < COUNT(below); i++) {
    below[i] = 0;
  }
}

void scrub(void) {
  wipe_stack();
  __asm__ volatile(
      ".irp r, ax, cx, dx, si, di; xor %%r\\r, %%r\\r; .endr;"
      ".irp n, 8, 9, 10, 11; xor %%r\\n, %%r\\n; .endr;"
      ".irp n, 0, 1, 2, 3, 4, 5, 6, 7; pxor %%xmm\\n, %%xmm\\n; .endr" ::
          : "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "xmm0", "xmm1", "xmm2",
            "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "cc");
}

/* Works on complements, so that no pointer to the victim is formed. Shadows are whole pages. */
static bool overlaps_victim(const void *object) {
  const uintptr_t within = shadowed ? PAGE - 1 : 0;
  volatile uintptr_t other = ~(uintptr_t)object;
  const intptr_t distance = (intptr_t)((other | within) - (disguised_start | within));
  return labs(distance) < (intptr_t)victim_size;
}

bool victim_is_among_new(size_t bytes) {
  const size_t count = bytes / victim_size;
  void **objects = calloc(count, sizeof *objects);
  CHECK(objects != NULL);
  bool found = overlaps_victim(objects); /* it may be of the victim's size */
  for (size_t i = 0; i < count && !found; i++) {
    objects[i] = malloc(victim_size);
    CHECK(objects[i] != NULL);
    found = overlaps_victim(objects[i]);
  }
  for (size_t i = 0; i < count; i++) {
    free(objects[i]);
    objects[i] = NULL;
  }
  free(objects);
  return found;
}

static bool victim_is_in_churn(size_t count) {
  for (size_t i = 0; i < count; i++) {
    void *object = malloc(victim_size);
    CHECK(object != NULL);
    const bool found = overlaps_victim(object);
    free(object);
    if (found) {
      return true;
    }
  }
  return false;
}

void churn_around_victim(size_t bytes) {
  CHECK(!victim_is_in_churn(bytes / victim_size));
}

bool victim_is_reused(void) {
  scrub();
  CHECK_EQ(sweep(), 0);
  if (!shadowed) {
    return victim_is_among_new(2 * MIB);
  }
  /* Addresses are recycled only under pressure, so go three times round a range of 64 MiB. */
  return victim_is_in_churn(3 * (64 * MIB) / (victim_size + PAGE));
}
