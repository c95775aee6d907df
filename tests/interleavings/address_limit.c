/* One stale pointer to a freed list must not leave a program without memory. */
#include <stdlib.h>
#include <sys/resource.h>

#include "support/memory.h"

static void **volatile head;

SCENARIO(stale_list_is_released) {
  const size_t size = next_number();
  set_limit(RLIMIT_AS, proc_bytes("/proc/self/status", "VmSize:") + 32 * MIB);
  for (void **node; (node = malloc(size)); head = node) {
    *node = head;
  }
  for (void **node = head, **next; node; node = next) {
    next = *node;
    free(node);
  }
  free(filled(8 * MIB, 'x'));
}
