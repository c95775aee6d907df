/* Dead shadow addresses are reused under pressure, and only then. */
#include <stdlib.h>

#include "support/memory.h"
#include "sweep/victim.h"

/* COUNT allocations, of which 1 in 500 is kept. They have one site, so nothing sets those apart. */
SCENARIO(survivors) {
  const size_t count = next_number();
  need_guards_or_module();
  char **kept = calloc(count / 500 + 1, sizeof *kept);
  CHECK(kept != NULL);
  const char *volatile first = dangling(48, 'x');
  size_t peak_bytes = 0;
  size_t peak_mappings = 0;
  for (size_t i = 0; i < count; i++) {
    char *volatile object = filled(48, byte_for(i / 500));
    if (i % 500 == 0) {
      kept[i / 500] = object;
    } else {
      free(object);
    }
    if (i % 250000 == 0 || i == count - 1) {
      const size_t bytes = footprint();
      const size_t mappings = mapping_count();
      peak_bytes = bytes > peak_bytes ? bytes : peak_bytes;
      peak_mappings = mappings > peak_mappings ? mappings : peak_mappings;
    }
  }
  say("peak: %zu KiB, %zu mappings, %zu sweeps\n", peak_bytes / KIB, peak_mappings,
      (size_t)stats().sweeps);
  CHECK_LE(peak_bytes, 64 * MIB);
  CHECK_LE(peak_mappings, 65530 / 4);
  CHECK_EQ(stats().fallbacks, 0);
  CHECK_LE(1, stats().recycled);
  retire(kept, count / 500, 48);
  die_reading(first, 0);
}

/* SIZE, with shadow_range=64M. */
SCENARIO(recycles) {
  const size_t size = next_number();
  const char *volatile first = dangling(size, 'x');
  churn(size, 400 * MIB / (size + PAGE));
  CHECK_LE(1, stats().recycled);
  CHECK_EQ(stats().fallbacks, 0);
  die_reading(first, 0);
}

SCENARIO(never_recycles) {
  create_victim(next_number(), 0);
  free_victim();
  CHECK(!victim_is_reused());
  CHECK(!victim_is_reused());
  CHECK_EQ(stats().recycled, 0);
}
