// Correct code whose stacks are hard to walk, or whose use of new and I/O is unusual.
#include <dlfcn.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <stdexcept>

extern "C" {
#include "support/tasks.h"
}

static NOINLINE void Throw(int depth) {
  const auto held = std::make_unique<long[]>(depth + 1);
  if (depth == 0) throw std::runtime_error("an error whose text is on the heap");
  Throw(depth - 1);
}

static void CatchMany() {
  int caught = 0;
  for (int depth = 0; depth < 70; depth++) {
    try {
      Throw(depth);
    } catch (const std::runtime_error &) {
      caught++;
    }
  }
  CHECK_EQ(caught, 70);
}

SCENARIO(exceptions) {
  CatchMany();
}

SCENARIO(coroutines) {
  for (int i = 0; i < 5; i++) on_heap_stack(CatchMany, 64 * KIB);
}

static void Allocate(int, siginfo_t *, void *) {
  free(malloc(40));
}

SCENARIO(threads_plugins_and_signals) {
  handle(SIGALRM, Allocate, SA_RESTART);
  alarm_every(2000);
  for (int i = 0; i < 3; i++) start_background(allocate_some);
  for (int i = 0; i < 100; i++) {
    void *plugin = dlopen(NATIVE, RTLD_NOW);
    CHECK(plugin != nullptr);
    CHECK_EQ(reinterpret_cast<int (*)(int)>(dlsym(plugin, "native_work"))(0), 42);
    CHECK_EQ(dlclose(plugin), 0);
  }
  alarm_every(0);
  stop_background();
}

struct alignas(64) Line {
  ~Line() {
    bytes[0] = 0;
  }
  volatile char bytes[64];
};

SCENARIO(every_form_of_new) {
  delete new Line;
  delete[] new Line[3];
  delete new (std::nothrow) Line;
  delete[] new (std::nothrow) Line[3];
  ::operator delete (::operator new(0), size_t{0});
  ::operator delete(::operator new(100, std::nothrow), std::nothrow);
  ::operator delete[](::operator new[](100), 100);
  ::operator delete(::operator new(MIB), MIB);
  CHECK(::operator new(PTRDIFF_MAX, std::nothrow) == nullptr);
}

SCENARIO(odd_buffers) {
  int ends[2];
  CHECK_EQ(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends), 0);
  char *freed = static_cast<char *>(malloc(8)), *live = strdup("x");
  free(freed);
  CHECK_EQ(write(ends[0], freed, 0), 0);
  const iovec parts[] = {{freed, 0}, {live, 1}};
  CHECK_EQ(writev(ends[0], parts, 2), 1);
  void *volatile wild = reinterpret_cast<void *>(PAGE);
  CHECK(writev(ends[0], static_cast<iovec *>(wild), 2) == -1 && errno == EFAULT);
  CHECK(sendmsg(ends[0], static_cast<msghdr *>(wild), 0) == -1 && errno == EFAULT);
  free(live);
}
