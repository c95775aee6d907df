// A malloc and free beside the one system call that trapping can't avoid. The two alternate in one
// process, so that their ratio holds on a machine whose speed drifts.
#include <benchmark/benchmark.h>

#include "common/support.h"

namespace {

using bench::Check;
using bench::kPage;
using bench::NowMs;

constexpr int kGuardInstall = 102;  // MADV_GUARD_INSTALL, which glibc 2.36 does not declare
constexpr size_t kViewPages = 512;
constexpr size_t kViewBytes = kViewPages * kPage;

// Guards each page of a fresh view that is populated and written. Only the guards are timed.
double TimeGuards(char *slab) {
  auto *view = static_cast<char *>(mremap(slab, 0, kViewBytes, MREMAP_MAYMOVE));
  Check(view != MAP_FAILED, "mremap");
  Check(madvise(view, kViewBytes, MADV_POPULATE_READ) == 0, "MADV_POPULATE_READ");
  for (size_t page = 0; page < kViewPages; page++) bench::Touch(view + page * kPage);
  const double start = NowMs();
  for (size_t page = 0; page < kViewPages; page++) {
    Check(madvise(view + page * kPage, kPage, kGuardInstall) == 0,
          "MADV_GUARD_INSTALL on shared memory (Linux 6.15 or later)");
  }
  const double elapsed = NowMs() - start;
  Check(munmap(view, kViewBytes) == 0, "munmap");
  return elapsed;
}

double TimePairs(size_t size) {
  const double start = NowMs();
  for (size_t i = 0; i < kViewPages; i++) free(bench::Allocate(size));
  return NowMs() - start;
}

void PairVsGuard(benchmark::State &state) {
  char *slab = bench::MapAnonymous(kViewBytes, MAP_SHARED);
  double guards_ms = 0;
  double pairs_ms = 0;
  while (state.KeepRunningBatch(kViewPages)) {
    guards_ms += TimeGuards(slab);
    pairs_ms += TimePairs(state.range(0));
  }
  Check(munmap(slab, kViewBytes) == 0, "munmap");
  state.counters["guard_ns"] = {guards_ms * 1e6, benchmark::Counter::kAvgIterations};
  state.counters["pair_ns"] = {pairs_ms * 1e6, benchmark::Counter::kAvgIterations};
  state.counters["pair_over_guard"] = pairs_ms / guards_ms;
}

BENCHMARK(PairVsGuard)->Name("pair_vs_guard")->Arg(48)->Arg(1024)->Iterations(256 * kViewPages);

}  // namespace
