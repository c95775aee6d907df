// Each entry point: one allocation, one write and one free per iteration.
#include <benchmark/benchmark.h>
#include <malloc.h>

#include "common/support.h"

namespace {

constexpr size_t kAlignment = 64;

void *Malloc(size_t size) {
  return malloc(size);
}
void *Calloc(size_t size) {
  return calloc(1, size);
}
void *AlignedAlloc(size_t size) {
  return aligned_alloc(kAlignment, size);
}
void *Memalign(size_t size) {
  return memalign(kAlignment, size);
}
void *Valloc(size_t size) {
  return valloc(size);
}

void *PosixMemalign(size_t size) {
  void *object = nullptr;
  errno = posix_memalign(&object, kAlignment, size);
  return object;
}

// Doubles a buffer up to `size`, as a growing array does.
void *Realloc(size_t size) {
  void *object = nullptr;
  for (size_t step = 16; step <= size; step *= 2) object = bench::Touch(realloc(object, step));
  return object;
}

template <void *(*kAllocate)(size_t)>
void Pair(benchmark::State &state) {
  const size_t size = state.range(0);
  while (state.KeepRunning()) free(bench::Touch(kAllocate(size)));
}

void NewDelete(benchmark::State &state) {
  const size_t size = state.range(0);
  while (state.KeepRunning()) operator delete(bench::Touch(operator new(size)));
}

void UsableSize(benchmark::State &state) {
  void *object = bench::Allocate(state.range(0));
  while (state.KeepRunning()) benchmark::DoNotOptimize(malloc_usable_size(object));
  free(object);
}

BENCHMARK(Pair<Malloc>)->Name("malloc")->RangeMultiplier(16)->Range(16, 64 << 20);
BENCHMARK(Pair<Calloc>)->Name("calloc")->Arg(64)->Arg(4096)->Arg(1 << 20);
BENCHMARK(Pair<Realloc>)->Name("realloc_doubling")->Arg(4096)->Arg(64 << 20);
BENCHMARK(Pair<AlignedAlloc>)->Name("aligned_alloc")->Arg(64);
BENCHMARK(Pair<PosixMemalign>)->Name("posix_memalign")->Arg(64);
BENCHMARK(Pair<Memalign>)->Name("memalign")->Arg(64);
BENCHMARK(Pair<Valloc>)->Name("valloc")->Arg(4096);
BENCHMARK(NewDelete)->Name("new_delete")->Arg(64);
BENCHMARK(UsableSize)->Name("malloc_usable_size")->Arg(64);

}  // namespace
