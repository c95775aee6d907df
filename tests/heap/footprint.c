/* Memory goes back to the system, and is not touched without need. */
#include <malloc.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "support/memory.h"

SCENARIO(empty_slabs_returned) {
  const size_t size = next_number();
  const size_t count = 96 * MIB / size;
  const size_t before = footprint();
  char **objects = population(count, size);
  CHECK_LE(before + 90 * MIB, footprint());
  retire(objects, count, size);
  if (mode() == MODE_QUARANTINE) {
    CHECK_EQ(sweep(), 0);
    CHECK_LE(0, malloc_trim(0));
  }
  CHECK_LE(footprint(), before + 24 * MIB);
  /* Shared memory that is merely unmapped leaves PSS, so check Oscar's books too. */
  CHECK_LE(stats().heap_bytes, 24 * MIB);
}

static long page_faults(void) {
  struct rusage usage;
  CHECK_EQ(getrusage(RUSAGE_SELF, &usage), 0);
  return usage.ru_minflt;
}

/* A copy would have to touch the pages that this sparse object never did. */
SCENARIO(large_realloc_does_not_copy) {
  size_t size = 64 * MIB;
  char *object = malloc(size);
  CHECK(object != NULL);
  object[0] = 'a';
  object[64 * MIB - 1] = 'z';
  const long faults = page_faults();
  const size_t peak = proc_bytes("/proc/self/status", "VmHWM:");
  for (; size < GIB; size *= 2) {
    CHECK(malloc(LARGE) != NULL); /* in the way of growth in place */
    object = realloc(object, 2 * size);
    CHECK(object != NULL && object[0] == 'a' && object[64 * MIB - 1] == 'z');
  }
  CHECK_LE(page_faults() - faults, 2000);
  CHECK_LE(proc_bytes("/proc/self/status", "VmHWM:"), peak + 32 * MIB);
  free(object);
}

SCENARIO(large_calloc_is_lazy) {
  const size_t before = footprint();
  char *object = calloc(GIB, 1);
  CHECK(object != NULL && object[0] == 0 && object[GIB - 1] == 0);
  CHECK_LE(footprint(), before + 16 * MIB);
  free(object);
}
