#include "shadow/revoke.h"

#include "base/options.h"
#include "base/os.h"
#include "report/counters.h"
#include "shadow/module.h"
#include "shadow/quota.h"

enum { RUNS_AT_ONCE = 24 }; /* on the stack of whoever called free */

/* Emulators may accept the advice and do nothing, so the first guard is tested. */
static _Atomic enum { GUARDS_UNTESTED, GUARDS_REAL, GUARDS_FAKE } guards;
static _Atomic bool last_refused;

static bool guards_wanted(void) {
  return oscar_options.backend != BACKEND_UNMAP && RELAXED_LOAD(guards) != GUARDS_FAKE;
}

static bool prepare_guard(struct view *view) {
  if (view->split || !(view->by_module || guards_wanted())) return false;
  view->guarded = true;
  return true;
}

/* Each return after a system call is mispredicted, so the way to this one is inlined. */
INLINE bool revoke_by_guard(uintptr_t start, size_t bytes) {
  bool refused = !os_advise(start, bytes, ADVICE_GUARD);
  if (UNLIKELY(RELAXED_LOAD(last_refused) != refused)) last_refused = refused;
  if (UNLIKELY(refused)) return false;
  if (UNLIKELY(RELAXED_LOAD(guards) == GUARDS_UNTESTED)) {
    guards = os_readable(start) ? GUARDS_FAKE : GUARDS_REAL;
  }
  if (RELAXED_LOAD(guards) != GUARDS_REAL) return false;
  counters_note_backend("guard");
  return true;
}

INLINE bool guard_pages(const struct view *view, size_t from, size_t to) {
  struct iovec run = {(void *)view_page(view, from), (to - from) * PAGE};
  if (view->by_module) return module_revoke(&run, 1);
  return revoke_by_guard((uintptr_t)run.iov_base, run.iov_len);
}

/* How many runs of mapped pages begin in [from, to). */
static long mappings_beginning(const struct view *view, size_t from, size_t to) {
  long count = 0;
  for (size_t page = from; page < min_size(to, view->pages); page++) {
    count += !bits_test(view->holes, page) && (!page || bits_test(view->holes, page - 1));
  }
  return count;
}

bool revoke_by_unmapping(struct view *view, size_t from, size_t to, enum quota_rule rule) {
  view->split = true;
  if (view->canonical) counters_note_backend("unmap"); /* the module has no private views */
  bool remainder = to < view->pages && !bits_test(view->holes, to);
  long change = remainder - mappings_beginning(view, from, to + 1);
  if (change > 0 && rule == WITHIN_QUOTA && !quota_allows_split()) return false;
  if (!os_try_unmap(view_page(view, from), (to - from) * PAGE)) {
    quota_note_exhausted();
    return false;
  }
  bits_assign(view->holes, from, to, true);
  view->mappings = (uint16_t)(view->mappings + change);
  quota_count(change, 0);
  return true;
}

bool revoke_object(struct view *view, size_t page, enum lock held) {
  size_t end = page + entry_pages(view->entries[page]);
  bool revoked = false;
  view->entries[page].state = SHADOW_DYING;
  if (prepare_guard(view)) {
    unlock(held);
    revoked = guard_pages(view, page, end);
    lock(held);
  }
  return LIKELY(revoked) || revoke_by_unmapping(view, page, end, WITHIN_QUOTA);
}

bool revoke_next_run(const struct view *view, enum shadow_state state, size_t *from, size_t *to) {
  size_t page = *to;
  while (page < view->pages && view->entries[page].state != state) page++;
  if (page == view->pages) return false;
  *from = page;
  while (page < view->pages && !(page == view->cursor && page < view->limit)) {
    struct entry entry = view->entries[page];
    /* A lingering object may be open for another thread. */
    bool spent = (entry.state == SHADOW_DEAD && !bits_test(view->lingering, page)) ||
                 (entry.state == SHADOW_UNUSED && !view->pooled);
    if (entry.state != state && !spent) break;
    page += entry_pages(entry);
    if (entry.state == state) *to = page;
  }
  return true;
}

static bool guard_runs(struct view *view, const struct iovec *runs, size_t count) {
  if (count < 2 || !prepare_guard(view)) return false;
  if (view->by_module) return module_revoke(runs, count);
  return RELAXED_LOAD(guards) == GUARDS_REAL && os_advise_many(runs, count, ADVICE_GUARD);
}

bool revoke_held(struct view *view, void (*bury)(struct view *, size_t page)) {
  struct iovec runs[RUNS_AT_ONCE];
  bool complete = true;
  for (size_t from, to = 0, count = RUNS_AT_ONCE; count == RUNS_AT_ONCE;) {
    for (count = 0; count < RUNS_AT_ONCE && revoke_next_run(view, SHADOW_HELD, &from, &to);
         count++) {
      runs[count] = (struct iovec){(void *)view_page(view, from), (to - from) * PAGE};
    }
    bool all = guard_runs(view, runs, count);
    for (const struct iovec *run = runs; run < runs + count; run++) {
      size_t page = view_page_at(view, (uintptr_t)run->iov_base), end = page + run->iov_len / PAGE;
      bool revoked = all || (prepare_guard(view) && guard_pages(view, page, end)) ||
                     revoke_by_unmapping(view, page, end, WITHIN_QUOTA);
      for (; revoked && page < end; page++) {
        if (view->entries[page].state == SHADOW_HELD) bury(view, page);
      }
      complete &= revoked;
    }
  }
  return complete;
}

bool revoke_lift(struct view *view, size_t page) {
  size_t pages = entry_pages(view->entries[page]);
  if (!bits_test(view->holes, page)) return view_unguard(view, page, page + pages);
  return os_alias(view->canonical + page * PAGE, pages * PAGE, view_page(view, page)) == 0;
}

void revoke_again(struct view *view, size_t page) {
  size_t end = page + entry_pages(view->entries[page]), bytes = (end - page) * PAGE;
  if (bits_test(view->holes, page)) {
    os_unmap(view_page(view, page), bytes);
  } else if (!guard_pages(view, page, end) && !revoke_by_unmapping(view, page, end, PAST_QUOTA)) {
    os_fatal("can't revoke a freed object again", 0);
  }
}

bool revoke_can_guard(uintptr_t spare_page) {
  return guards_wanted() && revoke_by_guard(spare_page, PAGE);
}

const char *revoke_backend_name(void) {
  if (module_is_working()) return "module";
  return guards_wanted() && !last_refused && !module_is_needed() ? "guard" : "unmap";
}
