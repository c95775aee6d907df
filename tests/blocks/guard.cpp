// The C++ scope guard, however its scope is left.
#include <pthread.h>
#include <unistd.h>

#include <memory>
#include <stdexcept>
#include <string>

#include "blocks/probes.h"

namespace {

std::unique_ptr<long> MakeInBlock() {
  const oscar::safe_block block;
  return std::make_unique<long>(7);
}

void ThrowFromBlock() {
  const oscar::safe_block outer;
  const oscar::safe_block inner;
  throw std::runtime_error("bad input at byte " + std::to_string(12345));
}

// Checks, on the way out, that the block is still in force and its objects can be reached.
struct Witness {
  char *object;
  bool *ran;
  ~Witness() {
    *ran = holds(object, 48, 'w') && in_block();
  }
};

void *SleepInBlock(void *ran) {
  const oscar::safe_block block;
  const Witness witness = {filled(48, 'w'), static_cast<bool *>(ran)};
  pause();
  return nullptr;
}

}  // namespace

SCENARIO(guard) {
  std::unique_ptr<long> number = MakeInBlock();
  CHECK(!in_block() && *number == 7);
  const long *borrowed = number.get();
  number.reset();
  die_reading(borrowed, 0);
}

SCENARIO(exception) {
  bool caught = false;
  try {
    ThrowFromBlock();
  } catch (const std::runtime_error &error) {
    caught = std::string(error.what()) == "bad input at byte 12345";
  }
  CHECK(caught && !in_block());
  const oscar::safe_block block;
  try {
    OSCAR_EXEMPT(throw 1);
  } catch (int) {
    caught = false;
  }
  CHECK(!caught && in_block());
}

// A sleeping thread is cancelled from within a signal handler.
SCENARIO(cancellation) {
  static bool ran;
  pthread_t thread;
  void *result = nullptr;
  CHECK_EQ(pthread_create(&thread, nullptr, SleepInBlock, &ran), 0);
  CHECK_EQ(usleep(100000), 0);
  CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0);
  CHECK(result == PTHREAD_CANCELED && ran);
}
