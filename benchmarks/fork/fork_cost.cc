// Times fork with a heap of 64-byte objects, beside a write of as many bytes to a memfd.
#include <unistd.h>

#include <cstring>

#include "common/support.h"

namespace {

using bench::Check;
using bench::NowMs;

constexpr size_t kObjectBytes = 64;
using Heap = std::vector<size_t *>;  // each object holds its own index

size_t *NewObject(size_t index) {
  auto *object = static_cast<size_t *>(bench::Allocate(kObjectBytes));
  *object = index;
  return object;
}

Heap BuildHeap(size_t bytes, size_t churn_rounds) {
  Heap heap(bytes / kObjectBytes);
  for (size_t i = 0; i < heap.size(); i++) heap[i] = NewObject(i);
  bench::Random random;
  for (size_t i = 0; i < churn_rounds * heap.size(); i++) {
    const size_t victim = random.Below(heap.size());
    free(heap[victim]);
    heap[victim] = NewObject(victim);
  }
  return heap;
}

struct ForkTimes {
  double parent_ms;
  double child_ms;
  double reaped_ms;
};

// The child checks the first `objects` objects, notes the time and exits.
ForkTimes TimeFork(const Heap &heap, size_t objects) {
  static auto *child_time =
      reinterpret_cast<double *>(bench::MapAnonymous(sizeof(double), MAP_SHARED));
  const double start = NowMs();
  const pid_t child = fork();
  Check(child >= 0, "fork");
  if (child == 0) {
    for (size_t i = 0; i < objects; i++) {
      if (*heap[i] != i) errx(EXIT_FAILURE, "the child's object %zu is wrong", i);
    }
    *child_time = NowMs();
    _exit(EXIT_SUCCESS);
  }
  const double resumed = NowMs();
  bench::AwaitSuccess(child);
  return {resumed - start, *child_time - start, NowMs() - start};
}

// The source is mapped only meanwhile, or every fork would copy its page tables.
double TimeMemfdWrite(size_t bytes) {
  char *source = bench::MapAnonymous(bytes, MAP_PRIVATE);
  memset(source, 1, bytes);
  const double start = NowMs();
  const int file = memfd_create("baseline", 0);
  Check(file >= 0, "memfd_create");
  for (size_t done = 0; done < bytes;) {
    const ssize_t written = write(file, source + done, bytes - done);
    Check(written > 0, "write");
    done += written;
  }
  const double elapsed = NowMs() - start;
  Check(close(file) == 0, "close");
  Check(munmap(source, bytes) == 0, "munmap");
  return elapsed;
}

}  // namespace

int main(int argc, char **argv) {
  if (argc != 4) errx(EXIT_FAILURE, "usage: fork_cost HEAP_MIB CHURN_ROUNDS FORKS");
  const size_t bytes = bench::ParseCount(argv[1]) * bench::kMiB;
  const size_t forks = bench::ParseCount(argv[3]);
  if (bytes == 0 || forks == 0) errx(EXIT_FAILURE, "HEAP_MIB and FORKS must be positive");
  const Heap heap = BuildHeap(bytes, bench::ParseCount(argv[2]));

  std::vector<double> parent(forks);
  std::vector<double> child(forks);
  std::vector<double> reaped(forks);
  std::vector<double> memfd(forks);
  for (size_t i = 0; i < forks; i++) {
    memfd[i] = TimeMemfdWrite(bytes);
    const ForkTimes times = TimeFork(heap, 1);
    parent[i] = times.parent_ms;
    child[i] = times.child_ms;
    reaped[i] = times.reaped_ms;
  }
  bench::PrintMetrics({{"parent_ms", bench::Quantile(parent, 0.5)},
                       {"child_ms", bench::Quantile(child, 0.5)},
                       {"reaped_ms", bench::Quantile(reaped, 0.5)},
                       {"memfd_ms", bench::Quantile(memfd, 0.5)},
                       {"child_read_ms", TimeFork(heap, heap.size()).child_ms}});
}
