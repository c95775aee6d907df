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
#include "report/counters.h"
#include "report/suppressions.h"
#include "shadow/lone.h"
#include "shadow/quota.h"
#include "threads/self.h"

enum { TRIES = 8 };

/* ---- Allocating ---- */

static void *alloc_in_view(struct request request, size_t room, enum grade grade, long *error) {
  if (UNLIKELY(RELAXED_LOAD(resident_is_full))) return *error = -E2BIG, NULL;
  void *object = arena_alloc(request.size, room, request.alignment, grade, error);
  bool shared = room <= SHARED_SIZE_MAX && request.alignment < PAGE;
  if (object && request.zeroed && shared) memset(object, 0, granules_for(request.size) * GRANULE);
  return object;
}

static void *alloc_shadowed(struct request request, size_t room, enum grade grade, long *error) {
  size_t size = request.size;
  if (UNLIKELY(!heap_is_hooked) && size < CLASS_LIMIT) return NULL;
  /* A guard discards a private page, so page-aligned objects can linger only as large ones. */
  size_t alignment_max = linger_is_on() ? PAGE / 2 : SHARED_SIZE_MAX;
  if (size <= SHARED_SIZE_MAX && request.alignment <= alignment_max) {
    return alloc_in_view(request, min_size(room, SHARED_SIZE_MAX), grade, error);
  }
  bool fits_view = size <= SHADOW_SIZE_MAX && request.alignment <= SHADOW_SIZE_MAX;
  if (fits_view && quota_is_tight()) {
    request.alignment = max_size(request.alignment, PAGE);
    return alloc_in_view(request, size, grade, error);
  }
  return large_alloc(size, room, request.alignment, request.zeroed, grade, error);
}

/* In quarantine mode. Returns NULL with no error for an object that is not to have a shadow. */
static void *alloc_if_chosen(struct request request, size_t room, long *error) {
  if (class_of(request.size, request.alignment) == SPAN_CLASS) {
    return large_alloc(request.size, room, request.alignment, request.zeroed, GRADE_USUAL, error);
  }
  struct cache *cache = cache_acquire();
  if (!cache || local.ended) return NULL;
  if (!oscar_options.trap_budget) local.fast = cache;
  if (!oscar_options.trap_budget || !budget_admits(cache, request.site)) return NULL;
  uint64_t began = os_now();
  void *object = alloc_shadowed(request, room, GRADE_USUAL, error);
  budget_charge_alloc(began);
  return object;
}

/* What to ask of a private slab. */
static size_t slot_request(size_t size, size_t room) {
  return room < CLASS_LIMIT ? (size + room) / 2 : size;
}

static void *alloc_plain(struct request request, size_t room) {
  long error;
  void *object = NULL;
  critical_enter();
  if (class_of(request.size, request.alignment) == SPAN_CLASS) {
    object =
        large_alloc(request.size, room, request.alignment, request.zeroed, GRADE_PLAIN, &error);
  }
  if (!object)
    object = plain_alloc(slot_request(request.size, room), request.alignment, request.zeroed);
  if (!object) large_make_way(SIZE_MAX);
  critical_leave();
  return object;
}

static void *alloc_once(struct request request, size_t room, enum grade grade, bool last_try) {
  if (grade == GRADE_PLAIN) return alloc_plain(request, room);
  long error = 0;
  critical_enter();
  resident_note_call();
  void *object = NULL;
  if (LIKELY(!*oscar_options.suppressions) || !suppressions_match(request.site)) {
    object = oscar_options.mode == MODE_QUARANTINE && grade == GRADE_USUAL
                 ? alloc_if_chosen(request, room, &error)
                 : alloc_shadowed(request, room, grade, &error);
  }
  if (object) {
    origin_note((uintptr_t)object, EVENT_ALLOCATED, history_record(request.site, request.family));
  }
  /* A sweep that is due may make a shadow possible, so that comes before falling back. */
  if (!object && (!error || last_try || !(pressure & PRESSURE_VIEWS))) {
    /* The quarantine's pages have no key. */
    bool forbidden = error && (oscar_options.require == REQUIRE_TRAP || grade == GRADE_ISOLATED);
    object = forbidden ? NULL : cache_alloc(slot_request(request.size, room), request.alignment);
    if (forbidden) quota_explain(error);
    if (object && error) counters_note_fallback(quota_explain(error));
    if (!object) {
      large_make_way(SIZE_MAX);
      pressure_check_quarantine(true);
    }
  }
  critical_leave();
  return object;
}

/* `room` is the size to which the object is likely to grow. */
static void *alloc(struct request request, size_t room, enum grade grade) {
  if (UNLIKELY(request.size >= LAYOUT_BYTES || request.alignment >= LAYOUT_BYTES)) return NULL;
  void *object = alloc_once(request, room, grade, false);
  /* Other threads may take what a sweep frees before this one can. */
  for (int tries = 1; UNLIKELY(!object) && tries <= TRIES; tries++) {
    bool swept = collector_await();
    object = alloc_once(request, request.size, grade, !swept || tries == TRIES);
    if (!swept) break;
  }
  collector_poll();
  return object;
}

/* The plain heap's fast path again, for any size and alignment. */
INLINE void *try_bins(size_t size, size_t alignment, bool zeroed) {
  if (local.plain == &cache_empty) return NULL;
  size_t size_class = class_of(size, alignment);
  if (size_class == SPAN_CLASS) return NULL;
  brief_enter();
  return bins_try_alloc(size_class, zeroed);
}

void *heap_alloc(struct request request) {
  void *object = try_bins(request.size, request.alignment, request.zeroed);
  if (object) return object;
  heap_enroll();
  return alloc(request, request.size, blocks_grade(request.site));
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

size_t heap_usable_size(const void *object) {
  uintptr_t address = (uintptr_t)object;
  struct object found = heap_describe(address);
  if (found.state != OBJECT_LIVE || found.start != address || found.pooled)
    report_bad_free(address, found);
  const struct region *region = region_at(address);
  if (!region) return found.size;
  if (region->kind == REGION_LARGE) return large_usable_size(found.size);
  return arena_usable_size((const struct view *)region, found.size);
}

enum grade heap_grade(const void *object) {
  const struct region *region = region_at((uintptr_t)object);
  if (region && region->kind == REGION_LARGE) return large_grade(region);
  if (region) return view_grade((const struct view *)region);
  if (slab_at((uintptr_t)object)->depot) return GRADE_PLAIN;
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
    trace_id trace = history_record(site, FAMILY_MALLOC);
    object = size > SHARED_SIZE_MAX / 2 ? large_resize(region, size, site, trace) : NULL;
  } else if (!arena_resize((struct view *)region, (uintptr_t)object, size)) {
    object = NULL;
  }
  critical_leave();
  return object;
}

bool heap_resize_in_place(void *object, size_t size) {
  return resize(object, heap_usable_size(object), size, 0);
}

/* An object that grows by small steps will probably take more. */
static size_t room_to_grow(size_t usable, size_t size) {
  return size > usable && size - usable <= usable / 8 ? usable + usable / 2 : size;
}

/* NULL if the slow path must decide. */
INLINE void *try_realloc_in_bins(void *object, struct request request) {
  const struct slab *unit;
  if (local.plain == &cache_empty || request.alignment != GRANULE) return NULL;
  if (!cache_live_slot(object, &unit) || !unit->depot) return NULL;
  size_t usable = unit->slot_size - 1, size = request.size;
  if (slot_suits(usable, size)) return object;
  void *moved = try_bins(slot_request(size, room_to_grow(usable, size)), GRANULE, false);
  if (!moved) return NULL;
  memcpy(moved, object, min_size(usable, size));
  if (!cache_try_free(object)) free_unchecked((uintptr_t)object, request.site);
  return moved;
}

static NOINLINE void *realloc_slowly(void *object, struct request request) {
  heap_enroll();
  size_t usable = heap_usable_size(object), size = request.size;
  enum grade had = heap_grade(object), wanted = blocks_grade(request.site);
  if (UNLIKELY(oscar_options.debug)) {
    check_release((uintptr_t)object, (struct release){.site = request.site});
  } else if ((uintptr_t)object % request.alignment == 0 && had >= wanted) {
    bool may_move = request.alignment <= CHUNK && !linger_is_on();
    void *resized = resize(object, usable, size, may_move ? request.site : 0);
    if (resized) return resized;
  }
  void *moved = alloc(request, room_to_grow(usable, size), had > wanted ? had : wanted);
  if (!moved) return size <= usable && (uintptr_t)object % request.alignment == 0 ? object : NULL;
  if (had == GRADE_ISOLATED) isolation_set_open(true);
  memcpy(moved, object, min_size(usable, size));
  if (had == GRADE_ISOLATED) isolation_set_open(local.block_depth);
  if (!cache_try_free(object)) free_unchecked((uintptr_t)object, request.site);
  return moved;
}

void *heap_realloc(void *object, struct request request) {
  void *resized = try_realloc_in_bins(object, request);
  return resized ? resized : realloc_slowly(object, request);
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
