#include "base/layout.h"

#include <sys/random.h>

#include "base/os.h"

struct area_bounds areas[AREA_COUNT];

/* The small areas come first so that they share upper page tables. */
static const struct {
  size_t offset, step;
} plan[AREA_COUNT + 1] = {
    [AREA_CHUNKS] = {0, 64 * KIB},           [AREA_SLAB_PLACES] = {96 * MIB, 64 * KIB},
    [AREA_POOL_TABLE] = {112 * MIB, 0},      [AREA_LEDGER] = {128 * MIB, 64 * KIB},
    [AREA_HISTORY] = {256 * MIB, 64 * KIB},  [AREA_META] = {384 * MIB, 512 * KIB},
    [AREA_UNITS] = {60 * GIB, 64 * KIB},     [AREA_USED_UNITS] = {65 * GIB, PAGE},
    [AREA_CONDEMNED] = {66 * GIB, 64 * KIB}, [AREA_WORK] = {80 * GIB, 256 * KIB},
    [AREA_SIZES] = {128 * GIB, 0},           [AREA_PRIVATE] = {256 * GIB, CHUNK},
    [AREA_CANONICAL] = {1280 * GIB, 0},      [AREA_POOLS] = {1536 * GIB, 0},
    [AREA_SHADOWS] = {2 * TIB, 0},           [AREA_COUNT] = {LAYOUT_BYTES, 0},
};

/* Executables load above 85 TiB and libraries near 128 TiB, or from 21 TiB down under an unlimited
 * stack. The legacy layout grows up from 42 TiB, and may leave only the second choice. */
static const uintptr_t choices[] = {48 * TIB, 4 * TIB, 88 * TIB};
#define SLIDE (3 * TIB)

/* The kernel looks for a clash before it looks at RLIMIT_AS. */
static bool is_vacant(uintptr_t base) {
  long error = os_reserve(base, LAYOUT_BYTES);
  if (!error) os_unmap(base, LAYOUT_BYTES);
  return error != -EEXIST;
}

static uintptr_t choose_base(void) {
  uintptr_t random = 0;
  if (OS_TRY(SYS_getrandom, &random, sizeof random, GRND_NONBLOCK) != sizeof random) {
    random = (uintptr_t)&random * CHUNK; /* early boot: the stack's place is random too */
  }
  for (size_t i = 0; i < COUNT_OF(choices); i++) {
    uintptr_t base = choices[i] + align_down(random % SLIDE, CHUNK);
    if (is_vacant(base)) return base;
  }
  /* Nothing is ever mapped over, so sharing a range only risks running into each other early. */
  return choices[1] + align_down(random % SLIDE, CHUNK);
}

void layout_start(void) {
  uintptr_t base = choose_base();
  for (int area = 0; area < AREA_COUNT; area++) {
    areas[area].start = base + plan[area].offset;
    areas[area].capacity = plan[area + 1].offset - plan[area].offset;
    /* A mapping that exists can still grow once the program has used up the rest. */
    if (plan[area].step && !os_map_private(areas[area].start, PAGE)) areas[area].mapped = PAGE;
  }
}

bool area_grow(enum area area, size_t bytes) {
  struct area_bounds *bounds = &areas[area];
  if (bytes <= bounds->mapped) return true;
  if (bytes > bounds->capacity) return false;
  uintptr_t end = bounds->start + bounds->mapped;
  size_t more = align_up(bytes, max_size(plan[area].step, PAGE)) - bounds->mapped;
  if (!(bounds->mapped && os_extend(end, more)) && os_map_private(end, more)) return false;
  bounds->mapped += more;
  return true;
}
