/* Everything that depends on x86-64, with arch.S. */
#ifndef OSCAR_BASE_ARCH_H
#define OSCAR_BASE_ARCH_H

#include <cpuid.h>
#include <immintrin.h>
#include <linux/audit.h>
#include <ucontext.h>

#include "base/common.h"

#define ARCH_AUDIT AUDIT_ARCH_X86_64
#define ARCH_ADDRESS_END (((uintptr_t)1 << 47) - PAGE)
#define ARCH_ADDRESS_MASK (((uintptr_t)1 << 47) - 1) /* programs keep tags in the other bits */

enum { ARCH_SAVED_REGISTERS = 6, ARCH_JUMP_BYTES = 12 };

struct arch_registers {
  uintptr_t words[ARCH_SAVED_REGISTERS];
};

/* Returns the kernel's result, -errno on failure, and leaves errno alone. */
INLINE long arch_syscall(long number, const long args[6]) {
  register long r10 __asm__("r10") = args[3];
  register long r8 __asm__("r8") = args[4];
  register long r9 __asm__("r9") = args[5];
  long result;
  __asm__ volatile("syscall"
                   : "=a"(result)
                   : "a"(number), "D"(args[0]), "S"(args[1]), "d"(args[2]), "r"(r10), "r"(r8),
                     "r"(r9)
                   : "rcx", "r11", "memory");
  return result;
}

/* Stores the callee-saved registers. Any of them that the calling function has already changed, it
 * has also pushed, so they stay visible only for as long as that frame does. */
void arch_save_registers(struct arch_registers *registers);

/* Calls `function` on the stack that ends at `top`. */
long arch_call_on_stack(long (*function)(void *), void *argument, uintptr_t top);

/* Returns 0 to the address stored at `top`, as the child of a raw clone with a stack does. */
_Noreturn void arch_return_on_stack(uintptr_t top);

/* Starts a bare thread that shares the caller's TLS, runs `function` and exits. */
long arch_spawn(unsigned long flags, uintptr_t top, _Atomic uint32_t *tid, void (*function)(void));

/* The sa_restorer of handlers that Oscar installs. */
void arch_signal_return(void) __asm__("__restore_rt");

/* Raises a fault that no mapping can satisfy. */
INLINE _Noreturn void arch_fault(void) {
  for (;;) __asm__ volatile("hlt");
}

/* Faults now if the stack has less than `bytes` left. */
INLINE void arch_touch_stack(size_t bytes) {
  __asm__ volatile("cmpb $0, (%%rsp, %0)" : : "r"(-bytes) : "cc");
}

INLINE void arch_relax(void) {
  _mm_pause();
}

INLINE void arch_encode_jump(unsigned char code[ARCH_JUMP_BYTES], uintptr_t target) {
  code[0] = 0x48, code[1] = 0xb8; /* movabs $target, %rax */
  __builtin_memcpy(code + 2, &target, sizeof target);
  code[10] = 0xff, code[11] = 0xe0; /* jmp *%rax */
}

/* ---- Signal contexts ---- */

INLINE uintptr_t arch_context_pc(const ucontext_t *context) {
  return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
}

INLINE uintptr_t arch_context_sp(const ucontext_t *context) {
  return (uintptr_t)context->uc_mcontext.gregs[REG_RSP];
}

/* Fills in what an unwinder or a collector needs to start from the caller. */
INLINE void arch_capture_context(ucontext_t *context) {
  static const int order[ARCH_SAVED_REGISTERS] = {REG_RBX, REG_RBP, REG_R12,
                                                  REG_R13, REG_R14, REG_R15};
  greg_t *registers = context->uc_mcontext.gregs;
  struct arch_registers saved;
  arch_save_registers(&saved);
  for (int i = 0; i < ARCH_SAVED_REGISTERS; i++) registers[order[i]] = (greg_t)saved.words[i];
  __asm__ volatile("lea 0(%%rip), %0; mov %%rsp, %1"
                   : "=r"(registers[REG_RIP]), "=r"(registers[REG_RSP]));
  context->uc_mcontext.fpregs = &context->__fpregs_mem;
}

INLINE bool arch_context_wrote(const ucontext_t *context) {
  return context->uc_mcontext.gregs[REG_ERR] & 2;
}

/* Makes the context raise SIGTRAP after one instruction, or not. */
INLINE void arch_context_step(ucontext_t *context, bool on) {
  enum { TRAP_FLAG = 0x100 };
  greg_t *flags = &context->uc_mcontext.gregs[REG_EFL];
  *flags = on ? *flags | TRAP_FLAG : *flags & ~TRAP_FLAG;
}

/* Whether the signal came as a system call returned `result`. The instruction leaves its return
 * address in rcx. */
INLINE bool arch_context_returned(const ucontext_t *context, long result) {
  const greg_t *registers = context->uc_mcontext.gregs;
  return registers[REG_RCX] == registers[REG_RIP] && registers[REG_RAX] == result;
}

/* Makes arch_context_returned false from now on. The register is dead after a system call. */
INLINE void arch_context_settle(ucontext_t *context, long result) {
  if (arch_context_returned(context, result)) context->uc_mcontext.gregs[REG_RCX] = 0;
}

/* The system call that the kernel has wound the context back to make again, or -1. */
INLINE long arch_context_restarts(const ucontext_t *context) {
  const greg_t *registers = context->uc_mcontext.gregs;
  return registers[REG_RCX] == registers[REG_RIP] + 2 ? registers[REG_RAX] : -1;
}

enum { ARCH_CALL_BYTES = 8 };

/* The system call that just returned, if the ARCH_CALL_BYTES before the pc name it, or -1. */
INLINE long arch_context_call(const ucontext_t *context, long args[6]) {
  static const int order[6] = {REG_RDI, REG_RSI, REG_RDX, REG_R10, REG_R8, REG_R9};
  const unsigned char *pc = (const unsigned char *)arch_context_pc(context);
  for (int i = 0; i < 6; i++) args[i] = context->uc_mcontext.gregs[order[i]];
  if (pc[-2] != 0x0f || pc[-1] != 0x05) return -1;
  /* After a REX prefix, the same bytes name another register. */
  if (pc[-4] == 0x31 && pc[-3] == 0xc0)
    return pc[-5] >> 4 == 4 && pc[-5] & 5 ? -1 : 0; /* xor %eax, %eax */
  if (pc[-7] != 0xb8 || pc[-8] == 0x41 || pc[-4] || pc[-3]) return -1;
  return pc[-6] | pc[-5] << 8; /* mov $number, %eax */
}

/* Makes the context continue after its system call, with `result`. */
INLINE void arch_context_finish_call(ucontext_t *context, long result) {
  greg_t *registers = context->uc_mcontext.gregs;
  registers[REG_RIP] = registers[REG_RCX];
  registers[REG_RAX] = result;
}

/* ---- Scanning ---- */

struct arch_features {
  bool avx2, protection_keys;
};

/* Slow under a hypervisor: keep the answer. */
static inline struct arch_features arch_detect(void) {
  unsigned a, b, c, d, enabled = 0;
  if (__get_cpuid(1, &a, &b, &c, &d) && c & bit_OSXSAVE) {
    __asm__("xgetbv" : "=a"(enabled), "=d"(d) : "c"(0));
  }
  if (!__get_cpuid_count(7, 0, &a, &b, &c, &d)) return (struct arch_features){0};
  return (struct arch_features){(enabled & 6) == 6 && b & bit_AVX2, c & bit_OSPKE};
}

/* Sets this thread's protection-key rights (0 opens every key) and returns the old ones. */
INLINE uint32_t arch_swap_key_rights(uint32_t rights) {
  uint32_t old;
  __asm__ volatile("rdpkru" : "=a"(old) : "c"(0) : "rdx");
  __asm__ volatile("wrpkru" : : "a"(rights), "c"(0), "d"(0) : "memory");
  return old;
}

/* Writing the rights is slow, so this does it only if they change. */
INLINE void arch_set_key_open(int key, bool open) {
  uint32_t rights, bits = 3U << 2 * key;
  __asm__ volatile("rdpkru" : "=a"(rights) : "c"(0) : "rdx");
  uint32_t wanted = open ? rights & ~bits : rights | bits;
  if (wanted != rights) __asm__ volatile("wrpkru" : : "a"(wanted), "c"(0), "d"(0) : "memory");
}

#define ARCH_AVX2 __attribute__((target("avx2,bmi,bmi2")))

/* A bit for each of eight words that, without its tag, lies in [low, low + span). */
ARCH_AVX2 INLINE unsigned arch_filter_words(const uintptr_t *words, uintptr_t low, size_t span) {
  const __m256i tags = _mm256_set1_epi64x(ARCH_ADDRESS_MASK);
  const __m256i base = _mm256_set1_epi64x((long long)low);
  const __m256i limit = _mm256_set1_epi64x((long long)span);
  __m256i a = _mm256_sub_epi64(_mm256_loadu_si256((const __m256i *)words), base);
  __m256i b = _mm256_sub_epi64(_mm256_loadu_si256((const __m256i *)words + 1), base);
  a = _mm256_cmpgt_epi64(limit, _mm256_and_si256(a, tags));
  b = _mm256_cmpgt_epi64(limit, _mm256_and_si256(b, tags));
  return (unsigned)(_mm256_movemask_pd((__m256d)a) | _mm256_movemask_pd((__m256d)b) << 4);
}

/* A bit for each of 64 bytes that equals `value`. */
INLINE uint64_t arch_match_bytes(const uint8_t *bytes, uint8_t value) {
  const __m128i wanted = _mm_set1_epi8((char)value);
  uint64_t matches = 0;
#pragma GCC unroll 4
  for (int i = 0; i < 4; i++) {
    __m128i equal = _mm_cmpeq_epi8(_mm_loadu_si128((const __m128i *)bytes + i), wanted);
    matches |= (uint64_t)(unsigned)_mm_movemask_epi8(equal) << (16 * i);
  }
  return matches;
}

/* How many of 64 bytes equal `value`. The baseline CPU has no population count. */
INLINE size_t arch_count_bytes(const uint8_t *bytes, uint8_t value) {
  const __m128i wanted = _mm_set1_epi8((char)value);
  __m128i counts = _mm_setzero_si128();
#pragma GCC unroll 4
  for (int i = 0; i < 4; i++) {
    counts =
        _mm_sub_epi8(counts, _mm_cmpeq_epi8(_mm_loadu_si128((const __m128i *)bytes + i), wanted));
  }
  counts = _mm_sad_epu8(counts, _mm_setzero_si128());
  return (size_t)_mm_cvtsi128_si32(counts) + (size_t)_mm_extract_epi16(counts, 4);
}

#endif
