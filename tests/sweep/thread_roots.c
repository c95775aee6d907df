/* Registers, and places that belong to another thread. */
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "support/memory.h"
#include "support/tasks.h"
#include "sweep/victim.h"

static volatile int holding;
static volatile int dismissed;
static struct channel dismissal;

/* Runs `load`, with the pointer in rax, and then spins with rax cleared until dismissed. */
#define SPIN(load, step, clear, ...)                                      \
  __asm__ volatile("mov %[pointer], %%rax; not %%rax;" load               \
                   "; xor %%eax, %%eax; movl $1, %[holding];"             \
                   "1: " step "; cmpl $0, %[dismissed]; je 1b;" clear     \
                   : [holding] "=m"(holding)                              \
                   : [pointer] "m"(disguised), [dismissed] "m"(dismissed) \
                   : "rax", "cc", "memory", __VA_ARGS__)

static void scratch_register(void) {
  SPIN("mov %%rax, %%r11", "pause", "xor %%r11, %%r11", "r11");
}

static void saved_register(void) {
  SPIN("mov %%rax, %%r15", "pause", "xor %%r15, %%r15", "r15");
}

static void red_zone(void) {
  SPIN("mov %%rax, -120(%%rsp)", "pause", "movq $0, -120(%%rsp)", "r11");
}

static void xmm_register(void) {
  SPIN("movq %%rax, %%xmm9", "pause", "pxor %%xmm9, %%xmm9", "xmm9");
}

static void ymm_register(void) {
  if (!__builtin_cpu_supports("avx")) {
    skip("this CPU has no AVX");
  }
  SPIN("vmovq %%rax, %%xmm9; vperm2f128 $8, %%ymm9, %%ymm9, %%ymm9", "pause",
       "vpxor %%xmm9, %%xmm9, %%xmm9", "xmm9");
}

static void zmm_register(void) {
  if (!__builtin_cpu_supports("avx512f")) {
    skip("this CPU has no AVX-512");
  }
  SPIN("vpbroadcastq %%rax, %%zmm29", "pause", "vpxorq %%zmm29, %%zmm29, %%zmm29", "r11");
}

/* Calls function(first, second, third) with the pointer in r14 and nowhere else. */
long call_holding(long first, void *second, long third, void *function, uintptr_t complement);
__asm__(".text; call_holding: push %r14; mov %r8, %r14; not %r14; call *%rcx; pop %r14; ret");

static void register_asleep(void) {
  char byte = 0;
  holding = 1;
  CHECK_EQ(call_holding(dismissal.ends[0], &byte, 1, read, disguised), 1);
}

static void sleep_until_dismissed(void) {
  holding = 1;
  await(dismissal);
}

static void spin_until_dismissed(void) {
  holding = 1;
  while (!dismissed) {
    __builtin_ia32_pause();
  }
}

static void keep(void *volatile *cell, void (*wait)(void)) {
  plant(cell);
  wait();
  *cell = NULL;
}

static void stack_asleep(void) {
  keep(&(void *volatile){NULL}, sleep_until_dismissed);
}

static void stack_running(void) {
  keep(&(void *volatile){NULL}, spin_until_dismissed);
}

static void thread_tls(void) {
  static __thread void *volatile cell;
  keep(&cell, sleep_until_dismissed);
}

static void signals_blocked(void) {
  sigset_t all;
  CHECK(sigfillset(&all) == 0 && pthread_sigmask(SIG_SETMASK, &all, NULL) == 0);
  scratch_register();
}

static void sleep_in_handler(UNUSED int signal, UNUSED siginfo_t *info, UNUSED void *context) {
  sleep_until_dismissed();
}

static void interrupt_self(void) {
  char *stack = use_signal_stack(64 * KIB);
  handle(SIGUSR1, sleep_in_handler, SA_ONSTACK);
  CHECK_EQ(raise(SIGUSR1), 0);
  CHECK_EQ(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL), 0);
  free(stack);
}

static void stack_under_a_handler(void) {
  keep(&(void *volatile){NULL}, interrupt_self);
}

/* The only copy hops between kinds of memory, so a scan that lets it run would miss it. */
static void moving(void) {
  static void *volatile global;
  void *volatile local = NULL;
  void *volatile *const cells[] = {&global, (void *)filled(200, 0), &local,
                                   map_pages(PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE),
                                   (void *)filled(LARGE, 0)};
  plant(cells[0]);
  holding = 1;
  while (!dismissed) {
    for (size_t i = 0; i < COUNT(cells); i++) {
      __asm__ volatile("xor %%eax, %%eax; xchg %%rax, %0; xchg %%rax, %1"
                       : "+m"(*cells[i]), "+m"(*cells[(i + 1) % COUNT(cells)])::"rax");
    }
  }
  global = NULL;
}

static void *run_holder(void *holder) {
  (*(void (**)(void))holder)();
  return NULL;
}

static void in_thread(void (*holder)(void), void (*body)(void)) {
  dismissal = open_channel();
  /* Its stack goes afterwards, with whatever copies signals have left there. */
  void *stack = map_pages(MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE);
  const pthread_t thread = start_thread_on(stack, MIB, run_holder, &holder);
  do {
    sleep_ms(2);
  } while (!holding);
  body();
  dismissed = 1;
  notify(dismissal);
  join_thread(thread);
  CHECK_EQ(munmap(stack, MIB), 0);
}

#define HOLDERS(X)    \
  X(scratch_register) \
  X(saved_register)   \
  X(red_zone)         \
  X(xmm_register)     \
  X(ymm_register)     \
  X(zmm_register)     \
  X(register_asleep)  \
  X(stack_asleep)     \
  X(stack_running) X(thread_tls) X(signals_blocked) X(stack_under_a_handler) X(moving)

#define DEFINE(name)                          \
  static void in_##name(void (*body)(void)) { \
    in_thread(name, body);                    \
  }
HOLDERS(DEFINE)

static void in_own_register(void (*body)(void)) {
  call_holding(0, NULL, 0, body, disguised);
}

static void *return_pointer(UNUSED void *unused) {
  return (void *)~disguised;
}

/* Until it is joined, a finished thread's result lies in its descriptor. */
static void in_unjoined_result(void (*body)(void)) {
  void *stack = map_pages(MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE);
  const pthread_t thread = start_thread_on(stack, MIB, return_pointer, NULL);
  sleep_ms(20);
  body();
  CHECK(pthread_join(thread, NULL) == 0 && munmap(stack, MIB) == 0);
}

#define ROW(name) {#name, in_##name},
const struct root thread_roots[] = {ROW(own_register) ROW(unjoined_result) HOLDERS(ROW)};
