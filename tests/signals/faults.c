/* The program keeps the faults that are its own, and Oscar still reports the others. */
#include <setjmp.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "support/memory.h"
#include "support/tasks.h"

static sigjmp_buf escape;
static siginfo_t seen;

static void record_and_escape(UNUSED int signal, siginfo_t *info, UNUSED void *context) {
  seen = *info;
  siglongjmp(escape, 1);
}

static char *protected_heap_page(void) {
  char *page = aligned_alloc(PAGE, PAGE);
  CHECK(page != NULL && mprotect(page, PAGE, PROT_READ) == 0);
  return page;
}

struct fault {
  const char *name;
  char *address;
  int code;
};

static struct fault chosen_fault(void) {
  const struct fault faults[] = {
      {"null", NULL, SEGV_MAPERR},
      {"own_mapping", map_pages(PAGE, PROT_NONE, MAP_PRIVATE), SEGV_ACCERR},
      {"own_heap_page", protected_heap_page(), SEGV_ACCERR},
  };
  return *NEXT_ROW(faults);
}

SCENARIO(default_action) {
  die_writing(chosen_fault().address, 8);
}

SCENARIO(ignored_fault) {
  CHECK(signal(SIGSEGV, SIG_IGN) != SIG_ERR);
  CHECK_EQ(raise(SIGSEGV), 0);
  CHECK_EQ(write(STDERR_FILENO, "ignored\n", 8), 8);
  die_writing(chosen_fault().address, 8);
}

SCENARIO(sent_segv) {
  CHECK_EQ(kill(getpid(), SIGSEGV), 0);
}

SCENARIO(own_handler) {
  static struct fault fault;
  fault = chosen_fault();
  handle(SIGSEGV, record_and_escape, 0);
  if (sigsetjmp(escape, 1) == 0) {
    die_writing(fault.address, 8);
  }
  CHECK_EQ(seen.si_signo, SIGSEGV);
  CHECK_EQ(seen.si_code, fault.code);
  CHECK_EQ(seen.si_addr, (uintptr_t)fault.address + 8);
}

static void unprotect(UNUSED int signal, siginfo_t *info, UNUSED void *context) {
  CHECK_EQ(mprotect(info->si_addr, PAGE, PROT_READ | PROT_WRITE), 0);
}

/* As a garbage collector's write barrier does. */
SCENARIO(handler_repairs) {
  handle(SIGSEGV, unprotect, 0);
  for (int i = 0; i < 100; i++) {
    volatile char *page = protected_heap_page();
    *page = 'w';
    CHECK_EQ(*page, 'w');
  }
}

static void complain(UNUSED int signal, UNUSED siginfo_t *info, UNUSED void *context) {
  CHECK_EQ(write(STDERR_FILENO, "handled\n", 8), 8);
}

SCENARIO(one_shot_handler) {
  handle(SIGSEGV, complain, SA_RESETHAND);
  die_writing(chosen_fault().address, 8);
}

SCENARIO(stack_overflow) {
  set_limit(RLIMIT_STACK, MIB);
  use_signal_stack(30 * KIB);
  handle(SIGSEGV, record_and_escape, SA_ONSTACK);
  if (sigsetjmp(escape, 1) == 0) {
    for (;;) {
      *(volatile char *)__builtin_alloca(1000) = 0;
    }
  }
  CHECK_EQ(seen.si_signo, SIGSEGV);
}

static void exit_quietly(UNUSED int signal) {
  _exit(0);
}

SCENARIO(report_despite) {
  static const struct {
    const char *name;
    sighandler_t handler;
  } handlers[] = {{"handler", exit_quietly}, {"ignore", SIG_IGN}, {"default", SIG_DFL}};
  CHECK(signal(SIGSEGV, NEXT_ROW(handlers)->handler) != SIG_ERR);
  die_reading(dangling(48, 'x'), 8);
}
