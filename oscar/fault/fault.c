#include "fault/fault.h"

#include "base/arch.h"
#include "heap/heap.h"
#include "threads/signals.h"

static bool claim(const siginfo_t *info, const ucontext_t *context) {
  if (info->si_code != SEGV_MAPERR && info->si_code != SEGV_ACCERR) return false;
  uintptr_t address = (uintptr_t)info->si_addr;
  struct object object = heap_describe(address);
  if (object.state != OBJECT_FREED && object.state != OBJECT_FORGOTTEN) return false;
  report_use_after_free(address, arch_context_wrote(context), object);
  return true;
}

void fault_start(void) {
  signals_start(claim);
}
