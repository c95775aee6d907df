/* A system call that a stop interrupts still ends as it would have. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "stopping/threads/stops.h"
#include "support/memory.h"

static int locked_file;
static FILE *silent_stream;

static void wait_for_lock(void) {
  CHECK(flock(locked_file, LOCK_EX) == -1 && errno == EINTR);
}

static void wait_for_input(void) {
  CHECK(fgetc(silent_stream) == EOF && errno == EINTR);
  clearerr(silent_stream);
}

static const struct wait {
  const char *name;
  void (*run)(void);
  long call;
} waits[] = {{"flock", wait_for_lock, SYS_flock}, {"fgetc", wait_for_input, SYS_read}};

static void do_nothing(UNUSED int signal, UNUSED siginfo_t *info, UNUSED void *context) {}

/* Of two signals, the kernel delivers the lower first. So this one comes after a stop's. */
static void interrupt_bystander(void) {
  CHECK_EQ(pthread_kill(bystander, SIGRTMAX), 0);
}

static const struct wait *prepare_wait(void) {
  const int holder = memfd_create("lock", 0);
  char path[64];
  CHECK(flock(holder, LOCK_EX) == 0 && snprintf(path, sizeof path, "/proc/self/fd/%d", holder) > 0);
  locked_file = open(path, O_RDWR);
  silent_stream = fdopen(open_channel().ends[0], "r");
  CHECK(locked_file >= 0 && silent_stream != NULL);
  handle(SIGRTMAX, do_nothing, 0);
  choose_stopper();
  return NEXT_ROW(waits);
}

/* STOPPER CALL */
SCENARIO(signal_during_a_stop_ends) {
  const struct wait *wait = prepare_wait();
  for (int round = 0; round < 5; round++) {
    start_bystander(wait->run, wait->call);
    during_a_stop(interrupt_bystander);
    join_bystander();
  }
}

/* STOPPER CALL. The signal also meets the thread on its way into a stop, and out of one. */
SCENARIO(signal_between_stops_ends) {
  const struct wait *wait = prepare_wait();
  for (int round = 0; round < 100; round++) {
    start_bystander(wait->run, wait->call);
    start_background(stop_threads);
    CHECK_EQ(usleep(round * 10), 0);
    interrupt_bystander();
    sleep_ms(1);
    stop_background();
    join_bystander();
  }
}

static int events;

/* The last two bytes of `xor %r8d, %r8d` are those of `xor %eax, %eax`, which would name read. */
static void poll_inline(void) {
  struct epoll_event event;
  long result = SYS_epoll_pwait;
  __asm__ volatile("mov $300, %%r10d; xor %%r8d, %%r8d; syscall"
                   : "+a"(result)
                   : "D"((long)events), "S"(&event), "d"(1L)
                   : "rcx", "r8", "r10", "r11", "memory");
  CHECK(result == 0 || result == -EINTR);
}

SCENARIO(inline_call_is_not_mistaken) {
  choose_stopper();
  events = epoll_create1(0);
  CHECK(events >= 0);
  start_bystander(poll_inline, SYS_epoll_pwait);
  stop_threads(NULL);
  join_bystander();
}
