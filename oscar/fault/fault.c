#include "fault/fault.h"

#include "base/arch.h"
#include "fault/resume.h"
#include "heap/heap.h"
#include "heap/isolation.h"
#include "heap/origin.h"
#include "heap/resident.h"
#include "report/unwind.h"
#include "threads/signals.h"

enum { ROW_BYTES = 16 };

static void recall(struct object object, uintptr_t address, struct object_past *past) {
  for (int event = 0; event < EVENT_COUNT; event++) past->traces[event] = origin_of(object, event);
  if (!oscar_options.debug || object.state != OBJECT_FREED || !object.shadowed) return;
  size_t offset = address - object.start;
  if (offset >= object.size || offset < sizeof past->bytes) offset = 0;
  past->byte_offset = align_down(offset, ROW_BYTES);
  size_t count = min_size(object.size - past->byte_offset, sizeof past->bytes);
  if (resume_peek(object, past->byte_offset, past->bytes, count)) past->byte_count = count;
}

static enum verdict judge_access(uintptr_t address, bool locked_out, ucontext_t *context) {
  struct object object = heap_describe(address);
  isolation_set_open(true); /* for the report; the signal's return undoes it */
  if (locked_out && object.state == OBJECT_LIVE) {
    report_isolated(address, object, context);
    return FAULT_FATAL;
  }
  if (object.state != OBJECT_FREED && object.state != OBJECT_FORGOTTEN) return FAULT_FOREIGN;
  bool survived = oscar_options.on_error == ON_ERROR_CONTINUE && object.state == OBJECT_FREED &&
                  !locked_out && resume_begin(object, context);
  if (!survived && resume_is_stepping()) resume_end(context);
  report_use_after_free(address, object, context, survived);
  return survived ? FAULT_SETTLED : FAULT_FATAL;
}

static enum verdict judge(const siginfo_t *info, ucontext_t *context) {
  if (resident_take_tick(info)) return FAULT_SETTLED;
  if (info->si_code <= 0) return FAULT_FOREIGN;
  unwind_recover(context);
  bool locked_out =
      isolation_key && info->si_code == SEGV_PKUERR && (int)info->si_pkey == isolation_key;
  bool is_access = info->si_signo == SIGSEGV &&
                   (info->si_code == SEGV_MAPERR || info->si_code == SEGV_ACCERR || locked_out);
  enum verdict verdict =
      is_access ? judge_access((uintptr_t)info->si_addr, locked_out, context) : FAULT_FOREIGN;
  if (verdict != FAULT_FOREIGN || !resume_is_stepping()) return verdict;
  return resume_take_signal(info, context) ? FAULT_SETTLED : FAULT_FOREIGN;
}

void fault_start(void) {
  static const struct report_host host = {signals_block_handled, recall};
  report_start(&host);
  signals_start(judge);
  if (oscar_options.on_error == ON_ERROR_CONTINUE) signals_keep(SIGTRAP);
}
