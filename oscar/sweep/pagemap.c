#include "sweep/pagemap.h"

#include <sys/ioctl.h>

#include "base/os.h"

/* PAGEMAP_SCAN, from Linux 6.7, which the oldest supported headers lack. */
struct scan_request {
  uint64_t size, flags, start, end, walk_end, regions, region_count, max_pages;
  uint64_t inverted, required, any_of, returned;
};
struct scan_region {
  uint64_t start, end, categories;
};
#define SCAN_COMMAND _IOWR('f', 16, struct scan_request)
enum {
  IS_FILE = 1 << 2,
  IS_PRESENT = 1 << 3,
  IS_SWAPPED = 1 << 4,
  IS_ZERO = 1 << 5,
  IS_GUARD = 1 << 8
};

/* The entries that reading the file gives. */
#define ENTRY_PRESENT (1UL << 63)
#define ENTRY_SWAPPED (1UL << 62)
#define ENTRY_FILE (1UL << 61)

enum { REGIONS = 128, ENTRIES = 512 };

static long file = -1;
static bool searchable;
static uint64_t skipped; /* categories that never hold a pointer */

static long search(struct scan_request *request) {
  request->size = sizeof *request;
  return OS_TRY(SYS_ioctl, file, SCAN_COMMAND, request);
}

static bool knows(uint64_t categories) {
  skipped = categories;
  return search(&(struct scan_request){.start = PAGE, .end = PAGE, .required = categories}) == 0;
}

void pagemap_open(void) {
  /* /proc/self is empty once the main thread has ended. */
  file = os_open("/proc/thread-self/pagemap");
  searchable = file >= 0 && (knows(IS_ZERO | IS_GUARD) || knows(IS_ZERO));
  if (file >= 0 && !searchable && !sandbox_permits(SYS_pread64, OS_ARGS(file))) pagemap_close();
}

void pagemap_close(void) {
  if (file >= 0) os_close(file);
  file = -1;
  searchable = false;
}

bool pagemap_can_search(void) {
  return searchable;
}

static bool each_by_search(uintptr_t start, uintptr_t end, bool shared, pagemap_visitor visit) {
  struct scan_region regions[REGIONS];
  uint64_t unwanted = skipped | (shared ? 0 : IS_FILE);
  while (start < end) {
    struct scan_request request = {.start = start,
                                   .end = end,
                                   .regions = (uintptr_t)regions,
                                   .region_count = REGIONS,
                                   .inverted = unwanted,
                                   .required = unwanted,
                                   .any_of = IS_PRESENT | IS_SWAPPED,
                                   .returned = IS_PRESENT};
    long count = search(&request);
    if (count < 0 || request.walk_end <= start) return false;
    // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): the kernel filled them
    for (long i = 0; i < count; i++) visit(regions[i].start, regions[i].end, regions[i].categories);
    start = request.walk_end;
  }
  return true;
}

static bool each_by_reading(uintptr_t start, uintptr_t end, bool shared, pagemap_visitor visit) {
  uint64_t entries[ENTRIES] = {0};
  uintptr_t run = start;
  while (start < end) {
    size_t count = min_size(ENTRIES, (end - start) / PAGE), bytes = count * sizeof *entries;
    if (OS_TRY(SYS_pread64, file, entries, bytes, start / PAGE * sizeof *entries) != (long)bytes) {
      return false;
    }
    for (size_t i = 0; i < count; i++, start += PAGE) {
      if (entries[i] & (ENTRY_PRESENT | ENTRY_SWAPPED) && (shared || !(entries[i] & ENTRY_FILE)))
        continue;
      if (run < start) visit(run, start, false);
      run = start + PAGE;
    }
  }
  if (run < end) visit(run, end, false);
  return true;
}

bool pagemap_each(uintptr_t start, uintptr_t end, bool shared, pagemap_visitor visit) {
  if (searchable) return each_by_search(start, end, shared, visit);
  if (file >= 0) return each_by_reading(start, end, shared, visit);
  visit(start, end, false);
  return true;
}
