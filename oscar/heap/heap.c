#include "heap/heap.h"

#include <string.h>

#include "base/options.h"
#include "base/os.h"
#include "heap/arena.h"
#include "heap/budget.h"
#include "heap/cache.h"
#include "heap/collector.h"
#include "heap/large.h"
#include "heap/linger.h"
#include "heap/origin.h"
#include "heap/private_slab.h"
#include "heap/resident.h"
#include "report/counters.h"
#include "report/suppressions.h"
#include "shadow/lone.h"
#include "shadow/quota.h"
#include "threads/self.h"

enum { TRIES = 8 };

/* ---- Allocating ---- */

static void *alloc_in_view(struct request request, size_t room, long *error) {
  if (UNLIKELY(RELAXED_LOAD(resident_is_full))) return *error = -E2BIG, NULL;
  void *object = arena_alloc(request.size, room, request.alignment, error);
  bool shared = room <= SHARED_SIZE_MAX && request.alignment < PAGE;
  if (object && request.zeroed && shared) memset(object, 0, granules_for(request.size) * GRANULE);
  return object;
}

static void *alloc_shadowed(struct request request, size_t room, long *error) {
  size_t size = request.size;
  if (UNLIKELY(!heap_is_hooked) && size < CLASS_LIMIT) return NULL;
  /* A guard discards a private page, so page-aligned objects can linger only as large ones. */
  size_t alignment_max = linger_is_on() ? PAGE / 2 : SHARED_SIZE_MAX;
  if (size <= SHARED_SIZE_MAX && request.alignment <= alignment_max) {
    return alloc_in_view(request, min_size(room, SHARED_SIZE_MAX), error);
  }
  bool fits_view = size <= SHADOW_SIZE_MAX && request.alignment <= SHADOW_SIZE_MAX;
  if (fits_view && quota_is_tight()) {
    request.alignment = max_size(request.alignment, PAGE);
    return alloc_in_view(request, size, error);
  }
  return large_alloc(size, room, request.alignment, request.zeroed, error);
}

/* In quarantine mode. Returns NULL with no error for an object that is not to have a shadow. */
static void *alloc_if_chosen(struct request request, size_t room, long *error) {
  if (class_of(request.size, request.alignment) == SPAN_CLASS) {
    return large_alloc(request.size, room, request.alignment, request.zeroed, error);
  }
  struct cache *cache = cache_acquire();
  if (!cache || local.ended) return NULL;
  if (!oscar_options.trap_budget) local.fast = cache;
  if (!oscar_options.trap_budget || !budget_admits(cache, request.site)) return NULL;
  uint64_t began = os_now();
  void *object = alloc_shadowed(request, room, error);
  budget_charge_alloc(began);
  return object;
}

static void *alloc_once(struct request request, size_t room, bool last_try) {
  long error = 0;
  critical_enter();
  resident_note_call();
  void *object = NULL;
  if (LIKELY(!*oscar_options.suppressions) || !suppressions_match(request.site)) {
    object = oscar_options.mode == MODE_QUARANTINE ? alloc_if_chosen(request, room, &error)
                                                   : alloc_shadowed(request, room, &error);
  }
  if (object) {
    origin_note((uintptr_t)object, EVENT_ALLOCATED, history_record(request.site, request.family));
  }
  /* A sweep that is due may make a shadow possible, so that comes before falling back. */
  if (!object && (!error || last_try || !(pressure & PRESSURE_VIEWS))) {
    size_t size = room < CLASS_LIMIT ? (request.size + room) / 2 : request.size;
    bool forbidden = error && oscar_options.require == REQUIRE_TRAP;
    object = forbidden ? NULL : cache_alloc(size, request.alignment);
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
static void *alloc(struct request request, size_t room) {
  heap_enroll();
  if (UNLIKELY(request.size >= LAYOUT_BYTES || request.alignment >= LAYOUT_BYTES)) return NULL;
  void *object = alloc_once(request, room, false);
  /* Other threads may take what a sweep frees before this one can. */
  for (int tries = 1; UNLIKELY(!object) && tries <= TRIES; tries++) {
    bool swept = collector_await();
    object = alloc_once(request, request.size, !swept || tries == TRIES);
    if (!swept) break;
  }
  collector_poll();
  return object;
}

void *heap_alloc(struct request request) {
  return alloc(request, request.size);
}

/* ---- Freeing ---- */

static bool free_shadowed(struct region *region, uintptr_t address, uintptr_t site) {
  trace_id trace = history_record(site, FAMILY_MALLOC);
  if (region->kind == REGION_LARGE) return large_free(region, address, trace);
  if (region->kind != REGION_VIEW) return false;
  struct view *view = (struct view *)region;
  if (oscar_options.mode != MODE_QUARANTINE) return arena_free(view, address, trace);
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
  if (!found.shadowed) return found.size;
  const struct region *region = region_at(address);
  if (region->kind == REGION_LARGE) return large_usable_size(found.size);
  return arena_usable_size((const struct view *)region, found.size);
}

size_t heap_good_size(size_t size, size_t alignment) {
  heap_start();
  if (oscar_options.mode == MODE_QUARANTINE && class_of(size, alignment) != SPAN_CLASS) {
    /* Which tier a sampled object lands in is not known yet. */
    return oscar_options.trap_budget ? size : class_slot_size(class_of(size, alignment)) - 1;
  }
  if (size > SHARED_SIZE_MAX || alignment >= PAGE) return large_usable_size(size);
  return granules_for(size) * GRANULE;
}

/* It may move only for a `site`. */
static void *resize(void *object, size_t usable, size_t size, uintptr_t site) {
  struct region *region = region_at((uintptr_t)object);
  if (!region) return size <= usable && (size >= usable / 2 || usable < 64) ? object : NULL;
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

void *heap_realloc(void *object, struct request request) {
  size_t usable = heap_usable_size(object), size = request.size;
  if (UNLIKELY(oscar_options.debug)) {
    check_release((uintptr_t)object, (struct release){.site = request.site});
  } else if ((uintptr_t)object % request.alignment == 0) {
    bool may_move = request.alignment <= CHUNK && !linger_is_on();
    void *resized = resize(object, usable, size, may_move ? request.site : 0);
    if (resized) return resized;
  }
  /* An object that grows by small steps will probably take more. */
  size_t room = size > usable && size - usable <= usable / 8 ? usable + usable / 2 : size;
  void *moved = alloc(request, room);
  if (!moved) return size <= usable && (uintptr_t)object % request.alignment == 0 ? object : NULL;
  memcpy(moved, object, min_size(usable, size));
  if (!cache_try_free(object)) free_unchecked((uintptr_t)object, request.site);
  return moved;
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
  if (before) collector_force(true);
  critical_enter();
  bool any = arenas_trim();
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
