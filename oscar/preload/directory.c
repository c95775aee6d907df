/* The directory by which `oscar status` finds this process's counters, and its ELF note. */
#include "report/directory.h"

#include "base/options.h"
#include "heap/cache.h"
#include "heap/start.h"
#include "report/counters.h"

_Static_assert(sizeof((struct slab){0}.units) == 4 && sizeof((struct slab){0}.slots) == 2 &&
                   !offsetof(struct link, next),
               "change DIRECTORY_VERSION");

__attribute__((used)) static const struct directory directory = {
#ifdef OSCAR_IN_LIBC
    .route = "libc",
#else
    .route = "preload",
#endif
    .active = (uintptr_t)&heap_is_hooked,
    .mode = (uintptr_t)&oscar_options.mode,
    .backend = (uintptr_t)&counters_backend,
    .tallies = (uintptr_t)__start_oscar_tallies,
    .tallies_end = (uintptr_t)__stop_oscar_tallies,
    .caches = {.first = (uintptr_t)&all_caches.first,
               .bytes = sizeof(struct cache),
               .link = offsetof(struct cache, all),
               .claimed = offsetof(struct cache, claimed),
               .vacant = offsetof(struct cache, cursors[0].vacant),
               .vacant_count = CLASS_COUNT,
               .vacant_stride = sizeof(struct cursor)},
    .slabs = {.table = (uintptr_t)&areas[AREA_UNITS].start,
              .span = (uintptr_t)&units_span,
              .unit = UNIT,
              .bytes = sizeof(struct slab),
              .states = offsetof(struct slab, states),
              .slot_size = offsetof(struct slab, slot_size),
              .units = offsetof(struct slab, units),
              .slots = offsetof(struct slab, slots)},
};

#define QUOTED(word) #word
#define NOTE(owner, type)                                      \
  __asm__(                                                     \
      ".pushsection .note.oscar, \"a\", @note\n.balign 4\n"    \
      ".long 2f - 1f, 4, " QUOTED(type) "\n1: .asciz \"" owner \
                                        "\"\n"                 \
                                        "2: .balign 4\n.long directory - .\n.popsection")

NOTE(DIRECTORY_NOTE, DIRECTORY_VERSION);
