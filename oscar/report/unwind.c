#include "report/unwind.h"

#include <signal.h>
#include <string.h>
#include <unwind.h>

#include "base/os.h"
#include "report/module.h"

enum { SKIPPED_MAX = 32, RULE_INDEX_BITS = 14, ESCAPE_WORDS = 5 };

static THREAD_LOCAL void **escape;

void unwind_recover(const ucontext_t *context) {
  if (!escape) return;
  os_signal_mask(SIG_SETMASK, *(const uint64_t *)&context->uc_sigmask);
  __builtin_longjmp(escape, 1);
}

static NOINLINE void guarded(void (*walk)(struct stack *, uintptr_t), struct stack *stack,
                             uintptr_t from) {
  void *buffer[ESCAPE_WORDS];
  stack->count = 0;
  if (!__builtin_setjmp(buffer)) {
    escape = buffer;
    walk(stack, from);
  }
  escape = NULL;
}

/* ---- Frame by frame, in libgcc ---- */

struct walk {
  struct stack *stack;
  uintptr_t from;
  size_t skipped;
};

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *argument) {
  struct walk *walk = argument;
  struct stack *stack = walk->stack;
  int interrupted = 0;
  uintptr_t pc = _Unwind_GetIPInfo(context, &interrupted);
  if (pc < PAGE) return _URC_END_OF_STACK;
  if (!stack->count && (walk->from ? pc != walk->from : module_holds_both((uintptr_t)visit, pc))) {
    return ++walk->skipped < SKIPPED_MAX ? _URC_NO_REASON : _URC_END_OF_STACK;
  }
  stack->frames[stack->count++] = pc - !interrupted;
  return stack->count < STACK_MAX ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void walk_slowly(struct stack *stack, uintptr_t from) {
  stack->count = 0;
  _Unwind_Backtrace(visit, &(struct walk){stack, from, 0});
}

void unwind(struct stack *stack, uintptr_t from) {
  guarded(walk_slowly, stack, from);
}

/* ---- By rules that libgcc has worked out before ---- */

/* These two are part of libgcc's fixed ABI, though no installed header declares them. */
enum { COLUMNS = 18, COLUMN_RBP = 6, COLUMN_RSP = 7, UNSAVED = 0, SAVED_AT_OFFSET = 1 };
struct frame_state {
  void *cfa, *eh_ptr;
  long cfa_offset, args_size, reg_or_offset[COLUMNS];
  unsigned short cfa_reg, retaddr_column;
  char saved[COLUMNS];
};
struct frame_state *__frame_state_for(void *pc, struct frame_state *state);
const void *_Unwind_Find_FDE(void *pc, void *bases[3]);

enum rule_kind { RULE_LAST, RULE_FROM_RSP, RULE_FROM_RBP, RULE_TOO_HARD };

/* How to step from one frame to its caller's. It is one word, so that threads share it freely. */
union rule {
  uint64_t word;
  struct {
    uint64_t tag : 47 - RULE_INDEX_BITS;
    uint64_t kind : 2;
    uint64_t frame_words : 21; /* from that register to the caller's stack pointer */
    uint64_t rbp_words : 8;    /* from there back to the saved rbp, or 0 */
  };
};

static _Atomic uint64_t rules[1 << RULE_INDEX_BITS];
static _Atomic bool has_rules;

static NOINLINE union rule work_out(uintptr_t pc) {
  void *bases[3];
  struct frame_state state;
  const union rule last = {.kind = RULE_LAST}, too_hard = {.kind = RULE_TOO_HARD};
  if (pc + 1 == (uintptr_t)arch_signal_return) return too_hard;
  if (!_Unwind_Find_FDE((void *)pc, bases)) return last;
  if (!__frame_state_for((void *)pc, &state)) return too_hard;
  size_t column = state.retaddr_column;
  if (column >= COLUMNS || state.saved[column] > SAVED_AT_OFFSET + 1) return last;

  long rbp_bytes = state.saved[COLUMN_RBP] == UNSAVED ? 0 : -state.reg_or_offset[COLUMN_RBP];
  union rule rule = {.kind = state.cfa_reg == COLUMN_RBP ? RULE_FROM_RBP : RULE_FROM_RSP,
                     .frame_words = (uint64_t)state.cfa_offset / 8,
                     .rbp_words = (uint64_t)rbp_bytes / 8};
  bool plain = (state.cfa_reg == COLUMN_RBP || state.cfa_reg == COLUMN_RSP) &&
               (long)rule.frame_words * 8 == state.cfa_offset &&
               (long)rule.rbp_words * 8 == rbp_bytes &&
               state.saved[COLUMN_RBP] <= SAVED_AT_OFFSET &&
               state.saved[column] == SAVED_AT_OFFSET && state.reg_or_offset[column] == -8;
  return plain ? rule : too_hard;
}

INLINE union rule rule_for(uintptr_t pc) {
  uint64_t tag = pc >> RULE_INDEX_BITS;
  _Atomic uint64_t *slot = &rules[(pc ^ tag) % COUNT_OF(rules)];
  union rule rule = {RELAXED_LOAD(*slot)};
  if (LIKELY(rule.tag == tag)) return rule;
  rule = work_out(pc);
  rule.tag = tag;
  has_rules = true;
  RELAXED_STORE(*slot, rule.word);
  return rule;
}

static NOINLINE void walk_quickly(struct stack *stack, uintptr_t site) {
  const uintptr_t *frame = __builtin_frame_address(0), *rsp = frame + 2;
  const uintptr_t *rbp = (const uintptr_t *)frame[0];
  size_t count = 0;
  for (size_t skipped = 0; rsp[-1] >= PAGE && skipped < SKIPPED_MAX;) {
    uintptr_t pc = rsp[-1] - 1;
    if (count || pc + 1 == site) {
      stack->frames[count] = pc;
      *(volatile size_t *)&stack->count = ++count;
    } else {
      skipped++;
    }
    union rule rule = rule_for(pc);
    if (UNLIKELY(rule.kind == RULE_TOO_HARD)) walk_slowly(stack, site);
    if (rule.kind == RULE_TOO_HARD || rule.kind == RULE_LAST || count == STACK_MAX) return;
    rsp = (rule.kind == RULE_FROM_RBP ? rbp : rsp) + rule.frame_words;
    if (rule.rbp_words) rbp = (const uintptr_t *)rsp[-(long)rule.rbp_words];
  }
}

void unwind_quickly(struct stack *stack, uintptr_t site) {
  guarded(walk_quickly, stack, site);
}

void unwind_forget(void) {
  if (!RELAXED_LOAD(has_rules) || !atomic_exchange(&has_rules, false)) return;
  for (size_t i = 0; i < COUNT_OF(rules); i++) RELAXED_STORE(rules[i], 0);
}
