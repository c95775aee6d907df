// The pool API. Every new shadow is written once.
#include <benchmark/benchmark.h>

#include <oscar/pool_resource.hpp>

#include "common/support.h"

// The driver chooses the route by which Oscar is loaded.
#pragma weak oscar_pool_map
#pragma weak oscar_pool_unmap
#pragma weak oscar_shadow
#pragma weak oscar_unshadow
#pragma weak oscar_unshadow_range
#pragma weak oscar_canonical
#pragma weak oscar_shadow_of

namespace {

constexpr size_t kSlot = 96;

using Pool = std::unique_ptr<char, decltype(&oscar_pool_unmap)>;

Pool MapPool(size_t bytes) {
  Pool pool(static_cast<char *>(oscar_pool_map(bytes)), oscar_pool_unmap);
  bench::Check(pool != nullptr, "oscar_pool_map");
  return pool;
}

void *Shadow(char *canonical, size_t size = kSlot) {
  return bench::Touch(oscar_shadow(canonical, size));
}

void Unshadow(void *shadow) {
  bench::Check(oscar_unshadow(shadow) != nullptr, "oscar_unshadow");
}

struct FullPool {
  explicit FullPool(size_t count) : pool(MapPool(count * kSlot)), shadows(count) {
    for (size_t i = 0; i < count; i++) shadows[i] = Shadow(Slot(i));
  }

  char *Slot(size_t i) const {
    return pool.get() + i * kSlot;
  }

  size_t Pick() {
    return random.Below(shadows.size());
  }

  Pool pool;
  std::vector<void *> shadows;
  bench::Random random;
};

void HotSlot(benchmark::State &state) {
  const size_t size = state.range(0);
  const Pool pool = MapPool(size);
  while (state.KeepRunning()) Unshadow(Shadow(pool.get(), size));
}

void Fill(benchmark::State &state) {
  const Pool pool = MapPool(state.max_iterations * kSlot);
  for (char *slot = pool.get(); state.KeepRunning(); slot += kSlot) Shadow(slot);
}

void Replace(benchmark::State &state) {
  FullPool full(state.range(0));
  while (state.KeepRunning()) {
    const size_t i = full.Pick();
    Unshadow(full.shadows[i]);
    full.shadows[i] = Shadow(full.Slot(i));
  }
}

// The time is for each object, with its share of the one revocation.
void Region(benchmark::State &state) {
  const size_t count = state.range(0);
  const Pool pool = MapPool(count * kSlot);
  while (state.KeepRunningBatch(state.range(0))) {
    for (size_t i = 0; i < count; i++) Shadow(pool.get() + i * kSlot);
    bench::Check(oscar_unshadow_range(pool.get(), count * kSlot) == 0, "oscar_unshadow_range");
  }
}

void Canonical(benchmark::State &state) {
  FullPool full(state.range(0));
  while (state.KeepRunning()) benchmark::DoNotOptimize(oscar_canonical(full.shadows[full.Pick()]));
}

void ShadowOf(benchmark::State &state) {
  FullPool full(state.range(0));
  while (state.KeepRunning()) benchmark::DoNotOptimize(oscar_shadow_of(full.Slot(full.Pick())));
}

void PmrPair(benchmark::State &state) {
  oscar::pool_upstream upstream;
  std::pmr::unsynchronized_pool_resource pool(&upstream);
  oscar::shadow_resource shadows(&pool);
  while (state.KeepRunning()) shadows.deallocate(bench::Touch(shadows.allocate(kSlot)), kSlot);
}

// Fixed counts, so that a big pool is filled only once.
BENCHMARK(HotSlot)->Name("hot_slot")->Arg(kSlot)->Arg(16384);
BENCHMARK(Fill)->Name("fill")->Iterations(1'000'000);
BENCHMARK(Replace)->Name("replace")->Arg(1000)->Arg(1'000'000)->Iterations(200'000);
BENCHMARK(Region)->Name("region")->Arg(100)->Arg(100'000);
BENCHMARK(Canonical)->Name("canonical")->Arg(1000)->Arg(1'000'000)->Iterations(1'000'000);
BENCHMARK(ShadowOf)->Name("shadow_of")->Arg(1000)->Arg(1'000'000)->Iterations(1'000'000);
BENCHMARK(PmrPair)->Name("pmr_pair");

}  // namespace
