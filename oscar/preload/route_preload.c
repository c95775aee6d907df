/* Start-up of liboscar.so, and its way into libc's own fork and sigaction. */
#include <linux/futex.h>
#include <string.h>
#include <unistd.h>

#include "fork.h"
#include "preload/redirect.h"
#include "preload/route.h"
#include "preload/symbols.h"
#include "threads/registry.h"
#include "threads/signals.h"

/* The patched glibc looks for this, and stands aside. */
EXPORT const char oscar_preloaded = 1;

static const char *const rebound[] = {"malloc",
                                      "free",
                                      "calloc",
                                      "realloc",
                                      "memalign",
                                      "aligned_alloc",
                                      "posix_memalign",
                                      "valloc",
                                      "pvalloc",
                                      "cfree",
                                      "malloc_usable_size",
                                      "__libc_malloc",
                                      "__libc_free",
                                      "__libc_calloc",
                                      "__libc_realloc",
                                      "__libc_memalign",

                                      "clone",
                                      "syscall"};

static size_t robust_list_offset; /* from the thread pointer; 0 if the kernel has no such lists */

bool route_is_active(void) {
  return true;
}

void *route_next_interposer(const char *name, void *_Atomic *cache) {
  if (!*cache) *cache = symbol_next(name);
  return symbol_is_libcs(*cache) ? NULL : *cache;
}

/* Does what glibc's does: the child owns none of the parent's robust mutexes, and the kernel has
 * forgotten where their list is. glibc keeps the list's back link just before its head. */
static pid_t replacement_fork(void) {
  struct thread thread = thread_current();
  long child = fork_for_glibc(thread_id(thread));
  if (!child && robust_list_offset) {
    void **head = (void **)(thread.pointer + robust_list_offset);
    head[0] = head[-1] = head;
    long error = OS_CALL(SYS_set_robust_list, head, sizeof(struct robust_list_head));
    (void)error; /* a sandbox may refuse it, and glibc goes on too */
  }
  return (pid_t)libc_result(child);
}

/* Every way to set a handler ends here, also the one for glibc's own cancellation signal. */
static int replacement_sigaction(int signal, const struct sigaction *action,
                                 struct sigaction *old) {
  struct kernel_action wanted = {.restorer = arch_signal_return}, found;
  if (action) {
    wanted.handler = action->sa_sigaction;
    wanted.flags = (unsigned)action->sa_flags | SIGNAL_HAS_RESTORER;
    memcpy(&wanted.mask, &action->sa_mask, sizeof wanted.mask);
  }
  long error = signals_action(signal, action ? &wanted : NULL, old ? &found : NULL);
  if (!error && old) {
    *old = (struct sigaction){
        .sa_sigaction = found.handler, .sa_flags = (int)found.flags, .sa_restorer = found.restorer};
    memcpy(&old->sa_mask, &found.mask, sizeof found.mask);
  }
  return (int)libc_result(error);
}

static void hook_libc(void) {
  uintptr_t head = 0;
  size_t bytes;
  if (OS_TRY(SYS_get_robust_list, 0, &head, &bytes) == 0 && head) {
    robust_list_offset = head - thread_current().pointer;
  }
  if (!redirect("_Fork", (uintptr_t)replacement_fork) ||
      !redirect("__libc_sigaction", (uintptr_t)replacement_sigaction)) {
    os_fatal("can't hook fork and sigaction in this libc; try oscar run --libc", 0);
  }
}

/* The library is linked to be initialised first, since other constructors may fork or start
 * threads. */
__attribute__((constructor)) static void start(void) {
  runtime_start();
  hook_libc();
  symbols_rebind(rebound, COUNT_OF(rebound));
}

__attribute__((destructor)) static void finish(void) {
  runtime_exit("preload");
}
