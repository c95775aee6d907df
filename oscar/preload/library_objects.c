#include "preload/library_objects.h"

#include <dlfcn.h>
#include <link.h>

#include "preload/symbols.h"
#include "report/unwind.h"
#include "threads/self.h"

/* libc's calls that return a new object, and how many of its frames then lie above malloc. Anything
 * deeper is its own, such as the stream's buffer that getline fills. */
static const struct {
  const char *name;
  size_t frames;
} givers[] = {{"strdup", 1},   {"strndup", 1},        {"wcsdup", 1},   {"getdelim", 1},
              {"asprintf", 2}, {"__asprintf_chk", 2}, {"realpath", 3}, {"getcwd", 1}};

/* An exception is thrown out of its block. libstdc++ keeps the message in its old kind of string.
 */
static const char *const exception_makers[] = {"__cxa_allocate_exception",
                                               "__cxa_allocate_dependent_exception",
                                               "_ZNSs4_Rep9_S_createEmmRKSaIcE"};

static void find_callers(struct stack *stack, uintptr_t site) {
  critical_enter();
  unwind_quickly(stack, site);
  critical_leave();
}

/* libc also calls strdup for itself, so what counts is the call by which the program came in. */
static bool libc_keeps(const struct link_map *libc, uintptr_t site) {
  struct stack stack;
  find_callers(&stack, site);
  size_t frames = 0;
  while (frames < stack.count && symbol_is_libcs((const void *)stack.frames[frames])) frames++;
  for (size_t i = 0; frames && i < COUNT_OF(givers); i++) {
    if (frames <= givers[i].frames && symbol_holds(libc, givers[i].name, stack.frames[frames - 1]))
      return false;
  }
  return true;
}

static bool makes_exception(const struct link_map *module, uintptr_t site) {
  /* With the patched glibc, operator new is the C++ library's own. */
  if (symbol_holds(module, "_Znwm", site)) {
    struct stack stack;
    find_callers(&stack, site);
    if (stack.count > 1) site = stack.frames[1];
  }
  for (size_t i = 0; i < COUNT_OF(exception_makers); i++) {
    if (symbol_holds(module, exception_makers[i], site)) return true;
  }
  return false;
}

bool library_keeps(uintptr_t site) {
  struct dl_find_object found;
  if (_dl_find_object((void *)site, &found)) return false;
  const struct link_map *module = found.dlfo_link_map;
  if (module->l_addr == _r_debug.r_ldbase) return true;
  return symbol_is_libcs((const void *)site) ? libc_keeps(module, site)
                                             : makes_exception(module, site);
}
