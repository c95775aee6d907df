/* The runtime's side of the hooks in the patched glibc. */
#include "fork.h"
#include "preload/libc_hooks.h"
#include "preload/route.h"
#include "threads/signals.h"

extern EXPORT const char oscar_preloaded __attribute__((weak));

bool route_is_active(void) {
  return &oscar_preloaded == NULL;
}

/* libc is the last to see a call. */
void *route_next_interposer(const char *name, void *_Atomic *cache) {
  (void)name, (void)cache;
  return NULL;
}

void oscar_libc_start(void) {
  if (route_is_active()) runtime_start();
}

void oscar_libc_exit(void) {
  if (route_is_active()) runtime_exit("libc");
}

/* liboscar.so replaces _Fork, so this is not reached while that is active. */
long oscar_libc_fork(int *child_tid) {
  return fork_for_glibc(child_tid);
}

long oscar_libc_sigaction(int signal, const void *action, void *old) {
  return signals_action(signal, action, old);
}
