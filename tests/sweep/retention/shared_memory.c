/* A sweep reads the shared pages that hold data, even if this process has never touched them, and
 * no others, since reading one allocates it. */
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/sysinfo.h>

#include "support/memory.h"
#include "support/tasks.h"
#include "sweep/victim.h"

static void check_victim_is_held(void) {
  CHECK(!victim_is_reused());
}

SCENARIO(parent_filled_shared_memory) {
  char *pages = map_pages(MIB, PROT_READ | PROT_WRITE, MAP_SHARED);
  void *volatile *cell = (void *)(pages + MIB / 2);
  create_victim(720, 0);
  plant(cell);
  free_victim();
  in_child(check_victim_is_held);
  *cell = NULL;
  CHECK(victim_is_reused());
}

SCENARIO(jailed_shared_memory_stays_untouched) {
  struct sysinfo system;
  CHECK_EQ(sysinfo(&system), 0);
  if (system.freeswap != system.totalswap || prctl(PR_GET_SECCOMP) != 0) {
    skip("with swap in use or an inherited filter, only /proc tells which pages hold data");
  }
  static unsigned char resident[16384];
  const size_t size = sizeof resident * PAGE;
  void *volatile *pages = map_pages(size, PROT_READ | PROT_WRITE, MAP_SHARED);
  enter_jail();
  create_victim(720, 0);
  plant(pages);
  free_victim();
  check_victim_is_held();

  CHECK_EQ(mincore((void *)pages, size, resident), 0);
  size_t count = 0;
  for (size_t i = 0; i < sizeof resident; i++) {
    count += resident[i] & 1;
  }
  CHECK_LE(count * PAGE, 2 * MIB); /* the one page may be a huge one */
}
