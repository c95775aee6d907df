#include "heap/heap.h"

#include <string.h>

#include "base/options.h"
#include "base/os.h"
#include "heap/arena.h"
#include "heap/blocks.h"
#include "heap/budget.h"
#include "heap/cache.h"
#include "heap/collector.h"
#include "heap/large.h"
#include "heap/linger.h"
#include "heap/origin.h"
#include "heap/plain.h"
#include "heap/private_slab.h"
#include "heap/resident.h"
#include "heap/sizes.h"
#include "heap/tier.h"
#include "report/counters.h"
#include "report/suppressions.h"
#include "shadow/lone.h"
#include "threads/self.h"

/* ---- Allocating ---- */

/* The fast path again, for any size and alignment. */
INLINE void *try_cache(size_t size, size_t alignment, bool zeroed) {
  if (local.fast == &cache_empty && local.plain == &cache_empty) return NULL;
  size_t size_class = class_of(size, alignment);
  return size_class == SPAN_CLASS ? NULL : cache_try_class(size_class, zeroed);
}

void *heap_alloc(const struct request *request) {
  void *object = try_cache(request->size, request->alignment, request->zeroed);
  if (!object) {
    heap_enroll();
    object = tier_alloc(request, request->size, blocks_grade(request->site));
  }
  return sizes_note(object, request->size);
}

/* ---- Freeing ---- */

static bool free_shadowed(struct region *region, uintptr_t address, uintptr_t site) {
  trace_id trace = history_record(site, FAMILY_MALLOC);
  if (region->kind == REGION_LARGE) return large_free(region, address, trace);
  if (region->kind != REGION_VIEW) return false;
  struct view *view = (struct view *)region;
  if (oscar_options.mode != MODE_QUARANTINE || view_grade(view) != GRADE_USUAL)
    return arena_free(view, address, trace);
  uint64_t began = os_now();
  bool freed = arena_free(view, address, trace);
  budget_charge_free(began);
  return freed;
}

static void check_release(uintptr_t address, struct release release) {
  if (oscar_options.check_delete) origin_check(heap_describe(address), address, release);
}

static void free_unchecked(uintptr_t address, uintptr_t site) {
  heap_enroll();
  critical_enter();
  struct region *region = region_at(address);
  bool freed = region ? free_shadowed(region, address, site) : cache_free(address);
  resident_note_call();
  critical_leave();
  if (UNLIKELY(!freed)) report_refused_free(address, heap_describe(address), site);
  collector_poll();
}

void heap_release(void *object, struct release release) {
  check_release((uintptr_t)object, release);
  free_unchecked((uintptr_t)object, release.site);
}

void heap_free(void *object, uintptr_t site) {
  if (UNLIKELY(oscar_options.debug))
    check_release((uintptr_t)object, (struct release){.site = site});
  free_unchecked((uintptr_t)object, site);
}

/* ---- Existing objects ---- */

struct object heap_describe(uintptr_t address) {
  uint32_t word = chunk_word_at(address);
  const struct region *region = chunk_region(word);
  if (word == CHUNK_VACANT) return private_slab_describe(address);
  if (region && region->kind == REGION_VIEW)
    return view_describe((const struct view *)region, address);
  if (region && region->kind == REGION_LARGE) return large_describe(region, address);
  if (region && region->kind == REGION_LONE)
    return lone_describe((const struct lone *)region, address);
  return (struct object){.state = OBJECT_FORGOTTEN};
}

size_t heap_usable_size_of(struct object object) {
  const struct region *region = region_at(object.start);
  if (!region) return object.size;
  if (region->kind == REGION_LARGE) return large_usable_size(object.size);
  return arena_usable_size((const struct view *)region, object.size);
}

size_t heap_usable_size(const void *object) {
  uintptr_t address = (uintptr_t)object;
  struct object found = heap_describe(address);
  if (found.state != OBJECT_LIVE || found.start != address || found.pooled)
    report_bad_free(address, found);
  return heap_usable_size_of(found);
}

enum grade heap_grade(const void *object) {
  const struct region *region = region_at((uintptr_t)object);
  if (region && region->kind == REGION_LARGE) return large_grade(region);
  if (region) return view_grade((const struct view *)region);
  const struct slab *slab = slab_at((uintptr_t)object);
  if (!slab || slab->depot) return GRADE_PLAIN; /* oscar_protection_of may race with a free */
  /* Beside a plain heap, the quarantine has only a block's objects that got no shadow. */
  return grade_of_mode() == GRADE_PLAIN ? GRADE_BLOCK : GRADE_USUAL;
}

size_t heap_good_size(size_t size, size_t alignment) {
  heap_start();
  bool has_slots = oscar_options.mode == MODE_QUARANTINE || grade_of_mode() == GRADE_PLAIN;
  if (has_slots && !local_is_in_block() && class_of(size, alignment) != SPAN_CLASS) {
    /* Which tier a sampled object lands in is not known yet. */
    return oscar_options.trap_budget ? size : class_slot_size(class_of(size, alignment)) - 1;
  }
  if (size > SHARED_SIZE_MAX || alignment >= PAGE) return large_usable_size(size);
  return granules_for(size) * GRANULE;
}

static bool slot_suits(size_t usable, size_t size) {
  return size <= usable && (size >= usable / 2 || usable < 64);
}

/* It may move only for a `site`. */
static void *resize(void *object, size_t usable, size_t size, uintptr_t site) {
  struct region *region = region_at((uintptr_t)object);
  if (!region) return slot_suits(usable, size) ? object : NULL;
  if (size >= LAYOUT_BYTES) return NULL;
  critical_enter();
  if (region->kind == REGION_LARGE) {
    if (site && suppressions_match(site)) site = 0; /* a move makes a new object */
    trace_id trace = history_record(site, FAMILY_MALLOC);
    object = size > SHARED_SIZE_MAX / 2 ? large_resize(region, size, site, trace) : NULL;
  } else if (!arena_resize((struct view *)region, (uintptr_t)object, size)) {
    object = NULL;
  }
  critical_leave();
  return object;
}

bool heap_resize_in_place(void *object, size_t size) {
  return sizes_note(resize(object, heap_usable_size(object), size, 0), size);
}

/* An object that grows by small steps will probably take more. */
static size_t room_to_grow(size_t usable, size_t size) {
  return size > usable && size - usable <= usable / 8 ? usable + usable / 2 : size;
}

/* NULL if the slow path must decide. */
INLINE void *try_realloc_in_cache(void *object, const struct request *request) {
  const struct slab *unit;
  if (request->alignment != GRANULE || !cache_live_slot(object, &unit)) return NULL;
  if ((unit->depot ? local.plain : local.fast) == &cache_empty || oscar_options.debug) return NULL;
  size_t usable = unit->slot_size - 1, size = request->size;
  if (slot_suits(usable, size)) return object;
  void *moved = try_cache(tier_slot_size(size, room_to_grow(usable, size)), GRANULE, false);
  if (!moved) return NULL;
  memcpy(moved, object, min_size(usable, size));
  if (!cache_try_free(object)) free_unchecked((uintptr_t)object, request->site);
  return moved;
}

static NOINLINE void *realloc_slowly(void *object, const struct request *request) {
  heap_enroll();
  size_t usable = heap_usable_size(object), size = request->size;
  enum grade had = heap_grade(object), wanted = blocks_grade(request->site);
  if (UNLIKELY(oscar_options.debug)) {
    check_release((uintptr_t)object, (struct release){.site = request->site});
  } else if ((uintptr_t)object % request->alignment == 0 && had >= wanted) {
    bool may_move = request->alignment <= CHUNK && !linger_is_on();
    void *resized = resize(object, usable, size, may_move ? request->site : 0);
    if (resized) return resized;
  }
  void *moved = tier_alloc(request, room_to_grow(usable, size), had > wanted ? had : wanted);
  if (!moved) return size <= usable && (uintptr_t)object % request->alignment == 0 ? object : NULL;
  if (had == GRADE_ISOLATED) isolation_set_open(true);
  memcpy(moved, object, min_size(usable, size));
  if (had == GRADE_ISOLATED) isolation_set_open(local.block_depth);
  if (!cache_try_free(object)) free_unchecked((uintptr_t)object, request->site);
  return moved;
}

void *heap_realloc(void *object, const struct request *request) {
  void *resized = try_realloc_in_cache(object, request);
  return sizes_note(resized ? resized : realloc_slowly(object, request), request->size);
}

void heap_taint(uintptr_t start, uintptr_t end) {
  start = max_size(start, layout_base());
  end = min_size(end, areas[AREA_SHADOWS].start + chunk_count * CHUNK);
  for (uintptr_t at = align_down(start, UNIT); at < end; at += UNIT) {
    struct region *region = region_at(at);
    struct slab *slab = slab_at(at);
    if (region) region->tainted = true;
    if (slab) slab->tainted = true;
  }
}

/* ---- The whole heap ---- */

bool heap_trim(void) {
  heap_start();
  size_t before = private_slabs_bytes();
  bool plain = grade_of_mode() == GRADE_PLAIN;
  if (plain ? counters.fallbacks : before) collector_force(true);
  critical_enter();
  bool any = arenas_trim();
  any |= plain && plain_trim();
  any |= large_make_way(SIZE_MAX);
  critical_leave();
  return any || private_slabs_bytes() < before;
}

struct oscar_stats heap_stats(void) {
  struct oscar_stats stats = counters_read();
  critical_enter();
  caches_add_stats(&stats);
  private_slabs_add_stats(&stats);
  critical_leave();
  return stats;
}
