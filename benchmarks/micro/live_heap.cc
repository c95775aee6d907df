// Cost against the number of live objects. Iteration counts are fixed, so that each heap is built
// once, and no heap is freed: that would take longer than the measurement.
#include <benchmark/benchmark.h>

#include <array>
#include <random>

#include "common/support.h"

namespace {

constexpr size_t kObjectBytes = 48;

std::vector<void *> BuildHeap(size_t count) {
  std::vector<void *> heap(count);
  for (void *&object : heap) object = bench::Allocate(kObjectBytes);
  return heap;
}

// Short-lived objects beside an idle heap: the allocator's own growth, without cache misses.
void BesideLive(benchmark::State &state) {
  const std::vector<void *> heap = BuildHeap(state.range(0));
  std::array<void *, 64> recent{};
  size_t next = 0;
  while (state.KeepRunning()) {
    free(std::exchange(recent[next++ % recent.size()], bench::Allocate(kObjectBytes)));
  }
}

void ReplaceLive(benchmark::State &state) {
  std::vector<void *> heap = BuildHeap(state.range(0));
  bench::Random random;
  while (state.KeepRunning()) {
    free(std::exchange(heap[random.Below(heap.size())], bench::Allocate(kObjectBytes)));
  }
}

// Follows a ring through every object, allocating nothing: the cost of a TLB entry per object.
template <bool kShuffled>
void Chase(benchmark::State &state) {
  std::vector<void *> heap = BuildHeap(state.range(0));
  if (kShuffled) std::shuffle(heap.begin(), heap.end(), std::mt19937_64(heap.size()));
  void *cursor = heap.back();
  for (void *object : heap) *static_cast<void **>(std::exchange(cursor, object)) = object;
  while (state.KeepRunning()) cursor = *static_cast<void *volatile *>(cursor);
}

void Register(const char *name, void (*run)(benchmark::State &), int64_t least, int64_t divisor) {
  for (int64_t live = 1000; live <= 10'000'000; live *= 10) {
    benchmark::RegisterBenchmark(name, run)->Arg(live)->Iterations(std::max(least, live / divisor));
  }
}

// Freeing half as much as is live takes a quarantine through whole sweep cycles.
[[maybe_unused]] const bool kRegistered = [] {
  Register("beside_live", BesideLive, 200'000, 2);
  Register("replace_live", ReplaceLive, 100'000, 2);
  Register("chase_in_order", Chase<false>, 2'000'000, 1);
  Register("chase_shuffled", Chase<true>, 1'000'000, 10);
  return true;
}();

}  // namespace
