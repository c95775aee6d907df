/* mlock on one object locks no memory that the heap gains later. */
#include <sys/mman.h>

#include "support/memory.h"

/* The heap grows from its last page, and that ends on a multiple of 2 MiB. */
SCENARIO(lock_does_not_spread) {
  enum { SIZE = 120 };
  const char *object = NULL;
  do {
    object = filled(SIZE, 's');
  } while ((uintptr_t)object / PAGE % 512 != 511);
  if (mlock(object, SIZE) != 0) {
    skip("mlock is not permitted");
  }
  population(50000, SIZE);
  CHECK_EQ(munlock(object, SIZE), 0);
  CHECK_EQ(proc_bytes("/proc/self/status", "VmLck:"), 0);
}
