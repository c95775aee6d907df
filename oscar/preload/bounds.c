/* What code from `oscar cc` calls. compiler/runtime.cpp declares the same. */
#include "fault/bounds.h"

#include "fault/bounds_text.h"
#include "preload/route.h"

/* LLVM's preserve_most convention, so that a call on a cold path costs the hot one no registers. */
#define KEEPS_REGISTERS __attribute__((no_caller_saved_registers, target("general-regs-only")))

/* False if this copy of the runtime does not serve the heap. */
EXPORT bool BOUNDS_SYMBOL(attach)(struct bounds_module *module) {
  if (route_is_active()) bounds_attach(module);
  return route_is_active();
}

EXPORT int64_t BOUNDS_SYMBOL(reach)(uintptr_t address, struct bounds_module *module) {
  return bounds_reach_for(module, address);
}

EXPORT uintptr_t BOUNDS_SYMBOL(origin)(uintptr_t base) {
  return bounds_origin(base);
}

EXPORT KEEPS_REGISTERS void BOUNDS_SYMBOL(read)(uintptr_t base, uintptr_t address, size_t bytes) {
  bounds_check(base, address, bytes, ACCESS_READ);
}

EXPORT KEEPS_REGISTERS void BOUNDS_SYMBOL(word)(uintptr_t base, uintptr_t address, size_t bytes) {
  bounds_check_word(base, address, bytes);
}

EXPORT KEEPS_REGISTERS void BOUNDS_SYMBOL(write)(uintptr_t base, uintptr_t address, size_t bytes) {
  bounds_check(base, address, bytes, ACCESS_WRITE);
}

EXPORT KEEPS_REGISTERS void BOUNDS_SYMBOL(escape)(uintptr_t base, uintptr_t address) {
  bounds_check(base, address, 0, ACCESS_NONE);
}

EXPORT void BOUNDS_SYMBOL(text)(unsigned use, const void *a, const void *b, size_t limit) {
  bounds_text_check(use, a, b, limit);
}

EXPORT void BOUNDS_SYMBOL(vformat)(char *to, size_t limit, const char *format, va_list arguments) {
  bounds_text_check_format(to, limit, format, arguments);
}

EXPORT void BOUNDS_SYMBOL(format)(char *to, size_t limit, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  bounds_text_check_format(to, limit, format, arguments);
  va_end(arguments);
}
