#include "heap/huge_pages.h"

#include "base/layout.h"
#include "base/os.h"

/* As long as the faults of as many small pages would take. */
enum { SLOW_NANOSECONDS = 600000 };

/* Past this, small pages come from the host too, and sweeps gain much from huge ones. */
#define ALWAYS_FROM (128 * MIB)

static size_t first_huge = 14 * MIB;
static bool any_asks, end_asks; /* the area grows with the advice of its end */

void huge_pages_note_growth(size_t before) {
  uintptr_t start = areas[AREA_PRIVATE].start + before;
  size_t bytes = areas[AREA_PRIVATE].mapped - before;
  if (before < first_huge) return;
  if (!end_asks) any_asks |= end_asks = os_advise(start, bytes, MADV_HUGEPAGE);
  if (!end_asks || before >= ALWAYS_FROM) return;
  uint64_t began = os_now();
  *(volatile char *)start = 0;
  if (os_now() - began < SLOW_NANOSECONDS) return;
  end_asks = !os_advise(start, bytes, MADV_NOHUGEPAGE);
  first_huge = ALWAYS_FROM;
}

void huge_pages_stop(void) {
  if (any_asks &&
      os_advise(areas[AREA_PRIVATE].start, areas[AREA_PRIVATE].mapped, MADV_NOHUGEPAGE)) {
    any_asks = end_asks = false;
  }
}
