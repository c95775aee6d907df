#include "heap/tier.h"

#include <string.h>

#include "base/os.h"
#include "heap/budget.h"
#include "heap/collector.h"
#include "heap/large.h"
#include "heap/linger.h"
#include "heap/origin.h"
#include "heap/plain.h"
#include "heap/resident.h"
#include "heap/start.h"
#include "report/counters.h"
#include "report/suppressions.h"
#include "shadow/quota.h"

enum { TRIES = 8 };

static void *alloc_in_view(const struct request *request, size_t room, enum grade grade,
                           long *error) {
  if (UNLIKELY(RELAXED_LOAD(resident_is_full))) return *error = -E2BIG, NULL;
  trace_id trace = history_record(request->site, request->family);
  void *object = arena_alloc(request->size, room, request->alignment, grade, trace, error);
  bool shared = room <= SHARED_SIZE_MAX && request->alignment < PAGE;
  if (object && request->zeroed && shared) memset(object, 0, granules_for(request->size) * GRANULE);
  return object;
}

static void *alloc_large(const struct request *request, size_t room, enum grade grade,
                         long *error) {
  void *object =
      large_alloc(request->size, room, request->alignment, request->zeroed, grade, error);
  if (object) {
    origin_note((uintptr_t)object, EVENT_ALLOCATED, history_record(request->site, request->family));
  }
  return object;
}

static void *alloc_shadowed(const struct request *request, size_t room, enum grade grade,
                            long *error) {
  size_t size = request->size;
  if (UNLIKELY(!heap_is_hooked) && size < CLASS_LIMIT) return NULL;
  /* A guard discards a private page, so page-aligned objects can linger only as large ones. */
  size_t alignment_max = linger_is_on() ? PAGE / 2 : SHARED_SIZE_MAX;
  if (size <= SHARED_SIZE_MAX && request->alignment <= alignment_max) {
    return alloc_in_view(request, min_size(room, SHARED_SIZE_MAX), grade, error);
  }
  bool fits_view = size <= SHADOW_SIZE_MAX && request->alignment <= SHADOW_SIZE_MAX;
  if (fits_view && quota_is_tight()) {
    struct request paged = *request;
    paged.alignment = max_size(paged.alignment, PAGE);
    return alloc_in_view(&paged, size, grade, error);
  }
  return alloc_large(request, room, grade, error);
}

/* In quarantine mode. Returns NULL with no error for an object that is not to have a shadow. */
static void *alloc_if_chosen(const struct request *request, size_t room, long *error) {
  if (class_of(request->size, request->alignment) == SPAN_CLASS) {
    return alloc_large(request, room, GRADE_USUAL, error);
  }
  struct cache *cache = cache_acquire();
  if (!cache || local.ended) return NULL;
  if (!oscar_options.trap_budget) local.fast = cache;
  if (!oscar_options.trap_budget || !budget_admits(cache, request->site)) return NULL;
  uint64_t began = os_now();
  void *object = alloc_shadowed(request, room, GRADE_USUAL, error);
  budget_charge_alloc(began);
  return object;
}

static void *alloc_plain(const struct request *request, size_t room) {
  long error;
  void *object = NULL;
  critical_enter();
  if (class_of(request->size, request->alignment) == SPAN_CLASS) {
    object =
        large_alloc(request->size, room, request->alignment, request->zeroed, GRADE_PLAIN, &error);
  }
  if (!object)
    object = plain_alloc(tier_slot_size(request->size, room), request->alignment, request->zeroed);
  if (!object) large_make_way(SIZE_MAX);
  critical_leave();
  return object;
}

static void *alloc_once(const struct request *request, size_t room, enum grade grade,
                        bool last_try) {
  if (grade == GRADE_PLAIN) return alloc_plain(request, room);
  long error = 0;
  critical_enter();
  resident_note_call();
  void *object = NULL;
  if (LIKELY(!*oscar_options.suppressions) || !suppressions_match(request->site)) {
    object = oscar_options.mode == MODE_QUARANTINE && grade == GRADE_USUAL
                 ? alloc_if_chosen(request, room, &error)
                 : alloc_shadowed(request, room, grade, &error);
  }
  /* A sweep that is due may make a shadow possible, so that comes before falling back. */
  if (!object && (!error || last_try || !(pressure & PRESSURE_VIEWS))) {
    /* The quarantine's pages have no key. */
    bool forbidden = error && (oscar_options.require == REQUIRE_TRAP || grade == GRADE_ISOLATED);
    object =
        forbidden ? NULL : cache_alloc(tier_slot_size(request->size, room), request->alignment);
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

void *tier_alloc(const struct request *request, size_t room, enum grade grade) {
  if (UNLIKELY(request->size >= LAYOUT_BYTES || request->alignment >= LAYOUT_BYTES)) return NULL;
  void *object = alloc_once(request, room, grade, false);
  /* Other threads may take what a sweep frees before this one can. */
  for (int tries = 1; UNLIKELY(!object) && tries <= TRIES; tries++) {
    bool swept = collector_await();
    object = alloc_once(request, request->size, grade, !swept || tries == TRIES);
    if (!swept) break;
  }
  collector_poll();
  return object;
}
