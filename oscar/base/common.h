/* Sizes, attributes and arithmetic that every layer uses. */
#ifndef OSCAR_BASE_COMMON_H
#define OSCAR_BASE_COMMON_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)
#define TIB ((size_t)1 << 40)

#define PAGE (4 * KIB)
#define GRANULE ((size_t)16) /* malloc's alignment, and the unit of slab bitmaps */
#define CHUNK (2 * MIB)      /* what one page table maps */
#define CHUNK_PAGES (CHUNK / PAGE)
#define CACHE_LINE 64

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define INLINE static inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))
#define EXPORT __attribute__((visibility("default")))
#define MUST_USE __attribute__((warn_unused_result))
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

/* For variables that a header declares, so that reaching them needs no GOT. */
#define SHARED_VARIABLE extern __attribute__((visibility("hidden")))

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

/* For counters and hints, which order nothing. */
#define RELAXED_LOAD(atomic) atomic_load_explicit(&(atomic), memory_order_relaxed)
#define RELAXED_STORE(atomic, value) atomic_store_explicit(&(atomic), value, memory_order_relaxed)

/* `alignment` is a power of two. */
INLINE uintptr_t align_down(uintptr_t value, size_t alignment) {
  return value & ~(alignment - 1);
}

INLINE uintptr_t align_up(uintptr_t value, size_t alignment) {
  return align_down(value + alignment - 1, alignment);
}

INLINE size_t divide_up(size_t value, size_t divisor) {
  return (value + divisor - 1) / divisor;
}

INLINE size_t min_size(size_t a, size_t b) {
  return a < b ? a : b;
}

INLINE size_t max_size(size_t a, size_t b) {
  return a > b ? a : b;
}

INLINE bool is_power_of_two(size_t value) {
  return value && !(value & (value - 1));
}

/* `value` is not zero. */
INLINE unsigned floor_log2(size_t value) {
  return 63 - (unsigned)__builtin_clzl(value);
}

#endif
