// Loops that do nothing but allocate and free objects of mixed sizes, in different orders.
#include <benchmark/benchmark.h>

#include <array>
#include <atomic>

#include "common/support.h"

namespace {

constexpr size_t kWindow = 4096;  // live objects per thread
using Window = std::array<void *, kWindow>;

// 16 B to 1 KiB, with the small sizes the commonest.
void *AllocateMixed(bench::Random &random) {
  return bench::Allocate(16 + random.Below((size_t{32} << random.Below(6)) - 16));
}

void FreeAll(const Window &window) {
  for (void *object : window) free(object);
}

template <bool kNewestFirst>
void FillAndDrain(benchmark::State &state) {
  bench::Random random(state.thread_index());
  Window window;
  while (state.KeepRunningBatch(kWindow)) {
    for (void *&object : window) object = AllocateMixed(random);
    if (kNewestFirst) std::reverse(window.begin(), window.end());
    FreeAll(window);
  }
}

void ReplaceAtRandom(benchmark::State &state) {
  bench::Random random(state.thread_index());
  Window window{};
  while (state.KeepRunning()) {
    void *&victim = window[random.Below(kWindow)];
    free(victim);
    victim = AllocateMixed(random);
  }
  FreeAll(window);
}

// The threads share one window, so with two of them half the frees are of the other's objects.
void Handoff(benchmark::State &state) {
  static std::array<std::atomic<void *>, kWindow> shared;
  bench::Random random(state.thread_index());
  while (state.KeepRunning()) free(shared[random.Below(kWindow)].exchange(AllocateMixed(random)));
}

BENCHMARK(FillAndDrain<true>)->Name("lifo")->ThreadRange(1, 2)->UseRealTime();
BENCHMARK(FillAndDrain<false>)->Name("fifo")->ThreadRange(1, 2)->UseRealTime();
BENCHMARK(ReplaceAtRandom)->Name("random")->ThreadRange(1, 2)->UseRealTime();
BENCHMARK(Handoff)->Name("handoff")->ThreadRange(1, 2)->UseRealTime();

}  // namespace
