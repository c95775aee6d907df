#include "rebuild.h"

#include "base/os.h"
#include "heap/arena.h"
#include "map/ledger.h"
#include "pool/memory.h"
#include "pool/pool.h"
#include "shadow/module.h"
#include "shadow/quota.h"
#include "shadow/revoke.h"

enum { RANGES_MAX = 1024 }; /* UIO_MAXIOV */

static void each_shared_view(void (*visit)(struct view *, void *), void *argument) {
  for (struct arena *arena = arenas; arena < arenas + ARENA_COUNT; arena++) {
    LIST_EACH (&arena->views, struct view, region.link, view) {
      if (view->canonical) visit(view, argument);
    }
  }
  pools_each_view(visit, argument);
}

static void count_pieces(struct view *view, void *argument) {
  size_t *pieces = argument;
  ++*pieces;
  for (size_t from, to = 0; revoke_next_run(view, SHADOW_DEAD, &from, &to);) {
    *pieces += from && to < view->pages;
  }
}

bool rebuild_prepare(struct snapshot *snapshot) {
  /* Like the child's aliases, this one is refused near the mapping limit and in some sandboxes. */
  uintptr_t spare = snapshot->start + snapshot->bytes;
  if (os_alias(spare, PAGE, spare + PAGE)) return false;
  snapshot->module = module_is_working();
  snapshot->guards = !snapshot->module && revoke_can_guard(spare + PAGE);
  if (!sandbox_permits(SYS_madvise, OS_ARGS(spare, PAGE, MADV_DONTFORK))) return false;
  size_t pieces = 0;
  if (!snapshot->guards && !snapshot->module) each_shared_view(count_pieces, &pieces);
  return !pieces || pieces < quota_mapping_limit() / 4 * 3;
}

static void must(long result) {
  if (os_failed(result)) os_fatal("can't rebuild the heap in a fork child", result);
}

/* These calls skip the sandbox check, which reads TLS. rebuild_prepare has made it. */
static void remap(uintptr_t from, size_t old_bytes, size_t bytes, uintptr_t to) {
  must(OS_CALL(SYS_mremap, from, old_bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, to));
}

/* Records are written only where they change, as each write copies a page. */
static void map_view(struct view *view, void *argument) {
  const struct snapshot *snapshot = argument;
  size_t bytes = view->pages * PAGE;
  bool by_module =
      snapshot->module && module_map_in_child(view->canonical, bytes, view->region.start);
  if (!by_module) remap(view->canonical, 0, bytes, view->region.start);
  if (view->by_module != by_module) view->by_module = by_module;
  if (view->prefaulted > view->cursor) view->prefaulted = view->cursor;
}

static void restore_protections(uintptr_t start, size_t bytes) {
  if (!ledger_apply(start, bytes, 0)) must(-ENOMEM);
}

struct revoker {
  bool guards; /* or else the ranges are for the module */
  size_t count;
  struct iovec ranges[RANGES_MAX];
};

static void install_guards(struct revoker *revoker) {
  bool done = revoker->guards ? os_advise_many(revoker->ranges, revoker->count, ADVICE_GUARD)
                              : module_revoke(revoker->ranges, revoker->count);
  if (!done) must(-ENOMEM);
  revoker->count = 0;
}

static void revoke_dead(struct view *view, void *argument) {
  struct revoker *revoker = argument;
  view_keep_out_of_cores(view);
  if (view->region.tainted) restore_protections(view->region.start, view->pages * PAGE);
  if (view->split) {
    quota_count(1 - view->mappings, 0);
    bits_assign(view->holes, 0, view->pages, false);
    view->mappings = 1;
    view->split = false;
  }
  for (size_t from, to = 0; revoke_next_run(view, SHADOW_DEAD, &from, &to);) {
    if (!revoker->guards && !view->by_module) {
      if (!revoke_by_unmapping(view, from, to, PAST_QUOTA)) must(-ENOMEM);
      continue;
    }
    if (!view->guarded) view->guarded = true;
    revoker->ranges[revoker->count++] =
        (struct iovec){(void *)view_page(view, from), (to - from) * PAGE};
    if (revoker->count == RANGES_MAX) install_guards(revoker);
  }
}

static void map_canonical(const struct snapshot *snapshot) {
  must(OS_CALL(SYS_munmap, snapshot->start + snapshot->bytes, SNAPSHOT_SPARE_PAGES * PAGE));
  must(OS_CALL(SYS_madvise, snapshot->start, snapshot->bytes, MADV_DONTFORK));
  size_t offset = shared_slab_count() * CHUNK;
  if (offset) remap(snapshot->start, offset, offset, areas[AREA_CANONICAL].start);
  LIST_EACH (&pools, struct pool, link, pool) {
    remap(snapshot->start + offset, pool->bytes, pool->bytes, pool->start);
    offset += pool->bytes;
    LIST_EACH (&pool->lones, struct lone, region.link, lone) {
      remap(align_down(lone->canonical, PAGE), 0, lone_bytes(lone), lone->region.start);
    }
  }
}

void rebuild(const struct snapshot *snapshot) {
  map_canonical(snapshot);
  each_shared_view(map_view, (void *)snapshot);
  LIST_EACH (&pools, struct pool, link, pool) {
    restore_protections(pool->start, pool->bytes);
    LIST_EACH (&pool->lones, struct lone, region.link, lone) {
      restore_protections(lone->region.start, lone_bytes(lone));
    }
  }

  shared_slabs_keep_out_of_cores();

  struct revoker revoker;
  revoker.guards = snapshot->guards;
  revoker.count = 0;
  each_shared_view(revoke_dead, &revoker);
  install_guards(&revoker);
}
