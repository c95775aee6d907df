/* What programs expect of glibc's malloc family. */
#include <errno.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "heap/entry_points.h"
#include "support/memory.h"

#define CHECK_REFUSED(call, error) \
  (errno = 0, check_true((call) == NULL && errno == (error), #call, __FILE__, __LINE__))

static const size_t sizes[] = {1, 24, 48, 1000, PAGE, 20000, 40000, LARGE, 3 * MIB};

SCENARIO(zero_sizes) {
  void *objects[] = {malloc(0),        malloc(0),
                     calloc(0, 8),     calloc(8, 0),
                     realloc(NULL, 0), aligned_alloc(64, 0),
                     memalign(MIB, 0), valloc(0),
                     pvalloc(0),       NULL};
  CHECK_EQ(posix_memalign(&objects[COUNT(objects) - 1], 32, 0), 0);
  for (size_t i = 0; i < COUNT(objects); i++) {
    CHECK(objects[i] != NULL);
    for (size_t j = 0; j < i; j++) {
      CHECK(objects[i] != objects[j]);
    }
  }
  for (size_t i = 0; i < COUNT(objects); i++) {
    free(objects[i]);
  }
  free(NULL);
  CHECK_EQ(malloc_usable_size(NULL), 0);
}

static void check_too_large(size_t size, char *kept) {
  CHECK_REFUSED(malloc(size), ENOMEM);
  CHECK_REFUSED(calloc(1, size), ENOMEM);
  CHECK_REFUSED(calloc(size, size), ENOMEM);
  CHECK_REFUSED(realloc(kept, size), ENOMEM);
  CHECK_REFUSED(reallocarray(kept, size, 4), ENOMEM);
  CHECK_REFUSED(memalign(64, size), ENOMEM);
  CHECK_REFUSED(aligned_alloc(2 * MIB, size), ENOMEM);
  CHECK_REFUSED(valloc(size), ENOMEM);
  CHECK_REFUSED(pvalloc(size), ENOMEM);
  void *untouched = kept;
  CHECK_EQ(posix_memalign(&untouched, 64, size), ENOMEM);
  CHECK(untouched == kept);
}

SCENARIO(too_large) {
  static const volatile size_t huge[] = {SIZE_MAX,        SIZE_MAX - 15,    SIZE_MAX - PAGE,
                                         SIZE_MAX - MIB,  SIZE_MAX / 2 + 1, PTRDIFF_MAX,
                                         (size_t)1 << 62, (size_t)1 << 48};
  for (size_t i = 0; i < COUNT(sizes); i++) {
    char *kept = filled(sizes[i], 'k');
    for (size_t j = 0; j < COUNT(huge); j++) {
      check_too_large(huge[j], kept);
    }
    CHECK(holds(kept, sizes[i], 'k'));
    free(kept);
  }
}

SCENARIO(odd_alignments) {
  static const volatile size_t invalid[] = {0, 1, 4, 12, 24, 4097, SIZE_MAX};
  void *object = NULL;
  for (size_t i = 0; i < COUNT(invalid); i++) {
    CHECK_EQ(posix_memalign(&object, invalid[i], 8), EINVAL);
  }
  CHECK_EQ(posix_memalign(&object, (size_t)1 << 62, 8), ENOMEM);
  CHECK_REFUSED(memalign(invalid[COUNT(invalid) - 1], 8), EINVAL);

  /* memalign rounds up instead. */
  static const volatile size_t rounded[][2] = {
      {0, 16}, {1, 16}, {24, 32}, {100, 128}, {4097, 8192}};
  for (size_t i = 0; i < 20 * COUNT(rounded); i++) {
    const volatile uintptr_t address = (uintptr_t)memalign(rounded[i % COUNT(rounded)][0], 10);
    CHECK(address != 0 && address % rounded[i % COUNT(rounded)][1] == 0);
  }
}

SCENARIO(usable_sizes) {
  for (size_t i = 0; i < COUNT(allocators) * COUNT(sizes); i++) {
    const struct allocator *allocator = &allocators[i / COUNT(sizes)];
    const size_t size = sizes[i % COUNT(sizes)];
    char *objects[3];
    for (size_t j = 0; j < COUNT(objects); j++) {
      objects[j] = allocator->allocate(size);
      CHECK(objects[j] != NULL && (uintptr_t)objects[j] % allocator->alignment == 0);
      CHECK_LE(size, malloc_usable_size(objects[j]));
      memset(objects[j], byte_for(j), malloc_usable_size(objects[j]));
    }
    for (size_t j = 0; j < COUNT(objects); j++) {
      /* realloc keeps the slack too. */
      const size_t usable = malloc_usable_size(objects[j]);
      char *grown = realloc(objects[j], 2 * usable);
      CHECK(grown != NULL && holds(grown, usable, byte_for(j)));
      free(grown);
    }
  }
  CHECK_LE(2 * PAGE, malloc_usable_size(pvalloc(PAGE + 1)));
}

SCENARIO(calloc_clears_reused_memory) {
  for (size_t i = 0; i < COUNT(sizes); i++) {
    const size_t rounds = sizes[i] < PAGE ? 20000 : 32 * MIB / sizes[i];
    for (size_t round = 0; round < rounds; round++) {
      churn(sizes[i], 1);
      char *object = calloc(sizes[i], 1);
      CHECK(object != NULL && holds(object, sizes[i], 0));
      free(memset(object, 'd', sizes[i]));
    }
  }
}

SCENARIO(realloc_keeps_contents) {
  for (size_t i = 0; i < COUNT(sizes) * COUNT(sizes); i++) {
    const size_t from = sizes[i / COUNT(sizes)];
    const size_t to = sizes[i % COUNT(sizes)];
    char *object = realloc(filled(from, 'r'), to);
    CHECK(object != NULL && holds(object, from < to ? from : to, 'r'));
    free(memset(object, 0, to));
  }
}

SCENARIO(free_keeps_errno) {
  for (size_t i = 0; i < 300 * COUNT(sizes); i++) {
    void *object = malloc(sizes[i % COUNT(sizes)]);
    errno = EDOM;
    free(object);
    CHECK_EQ(errno, EDOM);
  }
}

static size_t bytes_in_use(void) {
  const struct mallinfo2 info = mallinfo2();
  CHECK_LE(info.uordblks, info.arena);
  return info.uordblks + info.hblkhd;
}

SCENARIO(mallinfo2) {
  const size_t before = bytes_in_use();
  char **small = population(1000, 2000);
  char *large = filled(8 * MIB, 'l');
  CHECK_LE(before + 2000000 + 8 * MIB, bytes_in_use());
  CHECK_LE(bytes_in_use(), before + 12 * MIB);
  retire(small, 1000, 2000);
  free(large);
  CHECK_LE(bytes_in_use(), before + 100000);
}

SCENARIO(tuning_calls) {
  CHECK_EQ(mallopt(M_MMAP_THRESHOLD, 65536), 1);
  CHECK_EQ(mallopt(M_TRIM_THRESHOLD, -1), 1);
  CHECK_EQ(mallopt(M_ARENA_MAX, 1), 1);
  char **objects = population(100, 300);
  const int trimmed = malloc_trim(0);
  CHECK(trimmed == 0 || trimmed == 1);
  retire(objects, 100, 300);

  char *text = NULL;
  size_t length = 0;
  FILE *stream = open_memstream(&text, &length);
  CHECK(stream != NULL && malloc_info(1, stream) != 0);
  CHECK(malloc_info(0, stream) == 0 && fclose(stream) == 0);
  CHECK(strncmp(text, "<malloc version=", 16) == 0 && strstr(text, "</malloc>") != NULL);
  free(text);
}

SCENARIO(madvise_on_aligned_pages) {
  for (size_t size = PAGE; size <= MIB; size *= 4) {
    char *pages = aligned_alloc(PAGE, size);
    CHECK(pages != NULL);
    CHECK_EQ(madvise(memset(pages, 'p', size), size, MADV_DONTNEED), 0);
    CHECK(holds(pages, size, 0));
    CHECK_EQ(madvise(pages, size, MADV_FREE), 0);
    free(pages);
  }
}
