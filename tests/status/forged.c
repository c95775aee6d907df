/* Has Oscar's note, and a directory that is sound but for the damage that its argument names: a
 * word, or the seed of random changes. Waits for stdin to end. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "report/directory.h"

#ifdef OTHER_VERSION
#define TYPE "999"
#else
#define TYPE "1"
_Static_assert(DIRECTORY_VERSION == 1, "TYPE");
#endif

static uint64_t one = 1, zero, seven = 7, cache[2], first, slab[4], table = (uintptr_t)slab;
static struct tally tally = {(uintptr_t)&seven, STAT_BIT(allocations), 1, 0};

__attribute__((used)) static struct directory forged = {
    "preload",
    (uintptr_t)&one,
    (uintptr_t)&zero,
    (uintptr_t)&zero,
    (uintptr_t)&tally,
    (uintptr_t)(&tally + 1),
    {(uintptr_t)&first, sizeof cache, 0, 8, 8, 1, 8},
    {(uintptr_t)&table, (uintptr_t)&one, 1, sizeof slab, 0, 8, 16, 24}};

__asm__(".pushsection .note.oscar, \"a\", @note\n.balign 4\n.long 6, 4, " TYPE
        "\n.asciz \"Oscar\"\n.balign 4\n.long forged - .\n.popsection");

int main(int argc, char **argv) {
  static uint64_t text = (uintptr_t) "\x1b[2J\"}\n";
  const char *damage = argv[argc - 1];
  first = (uintptr_t)cache;
  if (!strcmp(damage, "cycle")) cache[0] = first;
  if (!strcmp(damage, "wild")) tally.first = 8;
  if (!strcmp(damage, "count")) tally.count = UINT32_MAX;
  if (!strcmp(damage, "offset")) forged.slabs.slots = UINT32_MAX;
  if (!strcmp(damage, "unit")) forged.slabs.unit = 0;
  if (!strcmp(damage, "names")) {
    forged.mode = forged.backend = (uintptr_t)&text;
    memcpy(forged.route, (const char *)text, sizeof forged.route);
  }
  unsigned seed = (unsigned)strtoul(damage, NULL, 10);
  for (int i = 0, changes = seed ? 3 : 0; i < changes; i++) {
    ((unsigned char *)&forged)[rand_r(&seed) % sizeof forged] ^= 1 << rand_r(&seed) % 8;
  }
  puts("ready");
  return fflush(stdout) || getchar() != EOF;
}
