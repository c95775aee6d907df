#include "base/sandbox.h"

#include <linux/seccomp.h>
#include <string.h>
#include <sys/prctl.h>

#include "base/arch.h"
#include "base/os.h"

enum { CACHED_CALLS = 512 };
enum verdict { UNKNOWN, PERMITTED, FORBIDDEN };

struct sandbox_filter {
  struct sandbox_filter *older;
  const void *installer; /* the thread's TLS, or NULL for all threads */
  uint64_t installed_at;
  _Atomic bool withdrawn;
  _Atomic uint8_t verdicts[CACHED_CALLS]; /* for calls judged by their number alone */
  size_t length;
  struct sock_filter code[];
};

struct sandbox_filter *_Atomic sandbox_filters;
_Atomic uint64_t sandbox_epoch = 1;
THREAD_LOCAL uint64_t sandbox_first_seen;

static uint32_t calculate(uint16_t operation, uint32_t a, uint32_t operand) {
  switch (operation) {
    case BPF_ADD:
      return a + operand;
    case BPF_SUB:
      return a - operand;
    case BPF_MUL:
      return a * operand;
    case BPF_DIV:
      return operand ? a / operand : 0;
    case BPF_AND:
      return a & operand;
    case BPF_OR:
      return a | operand;
    case BPF_XOR:
      return a ^ operand;
    case BPF_LSH:
      return a << operand % 32;
    case BPF_RSH:
      return a >> operand % 32;
    default:
      return -a;
  }
}

static uint32_t jump(struct sock_filter op, uint32_t a, uint32_t operand) {
  switch (BPF_OP(op.code)) {
    case BPF_JEQ:
      return a == operand ? op.jt : op.jf;
    case BPF_JGT:
      return a > operand ? op.jt : op.jf;
    case BPF_JGE:
      return a >= operand ? op.jt : op.jf;
    case BPF_JSET:
      return a & operand ? op.jt : op.jf;
    default:
      return op.k;
  }
}

/* The kernel may not have vetted the code yet, so every index is bounded here. */
static uint32_t run(const struct sandbox_filter *filter, const struct seccomp_data *data,
                    bool *read_args) {
  uint32_t a = 0, x = 0, memory[BPF_MEMWORDS] = {0};
  for (size_t pc = 0; pc < filter->length; pc++) {
    struct sock_filter op = filter->code[pc];
    uint32_t operand = BPF_SRC(op.code) == BPF_X ? x : op.k, loaded = op.k;
    switch (BPF_CLASS(op.code)) {
      case BPF_LD:
      case BPF_LDX:
        if (BPF_MODE(op.code) == BPF_MEM) loaded = memory[op.k % BPF_MEMWORDS];
        if (BPF_MODE(op.code) == BPF_LEN) loaded = sizeof *data;
        if (BPF_MODE(op.code) == BPF_ABS && op.k <= sizeof *data - sizeof loaded) {
          memcpy(&loaded, (const char *)data + op.k, sizeof loaded);
          *read_args |= op.k >= offsetof(struct seccomp_data, args);
        }
        *(BPF_CLASS(op.code) == BPF_LD ? &a : &x) = loaded;
        break;
      case BPF_ST:
      case BPF_STX:
        memory[op.k % BPF_MEMWORDS] = BPF_CLASS(op.code) == BPF_ST ? a : x;
        break;
      case BPF_ALU:
        a = calculate(BPF_OP(op.code), a, operand);
        break;
      case BPF_JMP:
        pc += jump(op, a, operand);
        break;
      case BPF_RET:
        return BPF_RVAL(op.code) == BPF_A ? a : op.k;
      default:
        if (BPF_MISCOP(op.code) == BPF_TAX) x = a;
        a = x;
    }
  }
  return SECCOMP_RET_KILL_PROCESS;
}

static bool permits(struct sandbox_filter *filter, long number, const long args[6]) {
  _Atomic uint8_t *cached = number < CACHED_CALLS ? &filter->verdicts[number] : NULL;
  if (cached && RELAXED_LOAD(*cached) != UNKNOWN) return RELAXED_LOAD(*cached) == PERMITTED;

  struct seccomp_data data = {
      .nr = (int)number, .arch = ARCH_AUDIT, .instruction_pointer = (uintptr_t)permits};
  memcpy(data.args, args, sizeof data.args);
  bool read_args = false;
  uint32_t action = run(filter, &data, &read_args) & SECCOMP_RET_ACTION_FULL;
  bool permitted = action == SECCOMP_RET_ALLOW || action == SECCOMP_RET_LOG;
  if (cached && !read_args) RELAXED_STORE(*cached, permitted ? PERMITTED : FORBIDDEN);
  return permitted;
}

/* A thread first seen after the filter arrived may descend from its installer. */
static bool binds_this_thread(const struct sandbox_filter *filter) {
  return !filter->installer || filter->installer == __builtin_thread_pointer() ||
         sandbox_first_seen > filter->installed_at;
}

bool sandbox_consult(long number, const long args[6]) {
  for (struct sandbox_filter *filter = sandbox_filters; filter; filter = filter->older) {
    if (filter->withdrawn || !binds_this_thread(filter)) continue;
    if (!permits(filter, number, args)) return false;
  }
  return true;
}

bool sandbox_is_known(void) {
  static _Atomic enum { UNASKED, NONE_INHERITED, SOME_INHERITED } answer;
  if (answer == UNASKED)
    answer = OS_CALL(SYS_prctl, PR_GET_SECCOMP) ? SOME_INHERITED : NONE_INHERITED;
  return answer == NONE_INHERITED;
}

struct sandbox_filter *sandbox_add(const struct sock_fprog *program, bool all_threads) {
  sandbox_is_known(); /* while the answer is not yet about this filter */
  size_t bytes = program->len * sizeof *program->filter;
  struct sandbox_filter *filter = os_map_anywhere(sizeof *filter + bytes);
  if (!filter) return NULL;
  filter->installer = all_threads ? NULL : __builtin_thread_pointer();
  filter->installed_at = sandbox_epoch++;
  filter->length = program->len;
  memcpy(filter->code, program->filter, bytes);
  filter->older = sandbox_filters;
  while (!atomic_compare_exchange_weak(&sandbox_filters, &filter->older, filter)) continue;
  return filter;
}

void sandbox_withdraw(struct sandbox_filter *filter) {
  filter->withdrawn = true;
}
