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

enum { REGIONS = 128, ENTRIES = 2048 };

static long file = -1;
static bool searchable;
static bool forked;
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

/* Both fill a byte for each page, whose lowest bit says whether it holds data. */
static bool ask_page_map(uintptr_t start, size_t count, bool shared, uint8_t *holds_data) {
  uint64_t entries[ENTRIES] = {0};
  size_t bytes = count * sizeof *entries;
  if (OS_TRY(SYS_pread64, file, entries, bytes, start / PAGE * sizeof *entries) != (long)bytes)
    return false;
  for (size_t i = 0; i < count; i++) {
    holds_data[i] =
        entries[i] & (ENTRY_PRESENT | ENTRY_SWAPPED) && (shared || !(entries[i] & ENTRY_FILE));
  }
  return true;
}

/* mincore takes a swapped page for an untouched one, and some sandboxes kill for it. */
bool pagemap_knows_residence(void) {
  return sandbox_is_known() && sandbox_permits(SYS_mincore, OS_ARGS(0)) && !os_swap_in_use();
}

static bool ask_residence(uintptr_t start, size_t count, bool shared, uint8_t *holds_data) {
  (void)shared;
  return OS_TRY(SYS_mincore, start, count * PAGE, holds_data) == 0 && !os_swap_in_use();
}

/* Pages that the kernel won't tell about are visited. */
static void each_by_asking(bool (*ask)(uintptr_t, size_t, bool, uint8_t *), uintptr_t start,
                           uintptr_t end, bool shared, pagemap_visitor visit) {
  uint8_t holds_data[ENTRIES] = {0};
  uintptr_t run = start;
  while (start < end) {
    size_t count = min_size(ENTRIES, (end - start) / PAGE);
    if (!ask(start, count, shared, holds_data)) break;
    for (size_t i = 0; i < count; i++, start += PAGE) {
      if (holds_data[i] & 1) continue;
      if (run < start) visit(run, start, false);
      run = start + PAGE;
    }
  }
  if (run < end) visit(run, end, false);
}

void pagemap_each_resident(uintptr_t start, uintptr_t end, pagemap_visitor visit) {
  each_by_asking(ask_residence, start, end, true, visit);
}

bool pagemap_each(uintptr_t start, uintptr_t end, enum page_choice choice, pagemap_visitor visit) {
  bool shared = choice != PAGES_WRITTEN,
       usable = file >= 0 && !(choice == PAGES_WITH_DATA && forked);
  if (usable && searchable) return each_by_search(start, end, shared, visit);
  if (usable) {
    each_by_asking(ask_page_map, start, end, shared, visit);
  } else if (pagemap_knows_residence()) {
    pagemap_each_resident(start, end, visit);
  } else {
    visit(start, end, false);
  }
  return true;
}

void pagemap_after_fork(void) {
  forked = true;
}
