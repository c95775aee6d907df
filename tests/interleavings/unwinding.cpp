// Cancellation out of a signal handler unwinds two handlers: the program's, and glibc's own.
#include <oscar/safe_block.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

#include "support/subject.h"

namespace {

std::atomic<int> stage;

void Sleep() {
  stage++;
  pause();
}

// Through a pointer, as the compiler keeps no cleanup around a call that it thinks can't throw.
void (*volatile sleep_here)() = Sleep;

void SleepInHandler(int) {
  const oscar::safe_block block;
  sleep_here();
}

void *SleepInTwoBlocks(void *) {
  const oscar::safe_block outer;
  const oscar::safe_block inner;
  sleep_here();
  return nullptr;
}

void AwaitStage(int wanted) {
  do {
    CHECK_EQ(usleep(50000), 0);
  } while (stage < wanted);
}

}  // namespace

// A guard that is unwound in the wrong state ends the process with an unbalanced-exit report.
SCENARIO(cancelled_in_a_handler) {
  pthread_t thread;
  void *result = nullptr;
  CHECK(signal(SIGUSR1, SleepInHandler) != SIG_ERR);
  CHECK_EQ(pthread_create(&thread, nullptr, SleepInTwoBlocks, nullptr), 0);
  AwaitStage(1);
  CHECK_EQ(pthread_kill(thread, SIGUSR1), 0);
  AwaitStage(2);
  CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0);
  CHECK(result == PTHREAD_CANCELED);
}
