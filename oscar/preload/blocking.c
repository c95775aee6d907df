/* Wraps libc's blocking calls, so that a thread asleep in one counts as stopped and needs no
 * signal. The patched glibc does the same in its cancellation points. With `debug`, these and a few
 * other calls also have their buffers checked. */
#include <sys/single_threaded.h>

#include "base/options.h"
#include "base/os.h"
#include "preload/buffers.h"
#include "preload/symbols.h"
#include "threads/self.h"

struct target {
  bool sleeps;
  _Atomic(blocking_function) function;
  _Atomic bool in_libc; /* another library's interposer may do anything, so it must run awake */
};

static NOINLINE long call(struct target *target, const char *name, const long args[6]) {
  blocking_function function = target->function;
  if (UNLIKELY(!function)) {
    function = (blocking_function)symbol_next(name);
    if (!function) return errno = ENOSYS, -1;
    target->in_libc = symbol_is_libcs(function);
    target->function = function;
  }
  if (UNLIKELY(oscar_options.debug)) buffers_check(name, args);
  if (!__libc_single_threaded && target->sleeps && target->in_libc)
    return self_sleep_through(function, args);
  return function(args[0], args[1], args[2], args[3], args[4], args[5]);
}

#define WRAP(name, blocking)                                                  \
  EXPORT long wrap_##name(long, long, long, long, long, long) __asm__(#name); \
  EXPORT long wrap_##name(long a, long b, long c, long d, long e, long f) {   \
    static struct target target = {.sleeps = blocking};                       \
    return call(&target, #name, OS_ARGS(a, b, c, d, e, f));                   \
  }
#define BLOCKING(name) WRAP(name, true)
#define CHECKED(name) WRAP(name, false)
#include "preload/blocking.def"
