#include "heap/budget.h"

#include "base/meta.h"
#include "base/options.h"
#include "base/os.h"

enum {
  SITES = 512,
  SKIP_MAX = 63,
  WATCH_CALLS = 512,
  /* In nanoseconds. */
  WATCH_COST = 24,   /* of taking the slow path for one call */
  HIDDEN_COST = 600, /* of a shadow, outside our calls: cold caches, TLB misses, recycling */
  FREE_COST = 2500,  /* charged in advance, so that the frees to come are paid for */
  RESERVE = 1000000, /* below this much credit, sites are thinned */
  SAVINGS_TIME = 2000000000,
  WAIT_DOUBLINGS = 18 /* from a microsecond at a full reserve to a quarter second at none */
};

struct sampler {
  uint64_t watch_began, resume_at;
  size_t watched;
  struct site {
    uint32_t last_us;
    uint8_t skip, stride;
  } sites[SITES];
};

static _Atomic int64_t credit = RESERVE + RESERVE / 4;
static _Atomic uint64_t earned_until;

static int64_t earn(uint64_t now) {
  uint64_t last = RELAXED_LOAD(earned_until);
  if (now <= last || !atomic_compare_exchange_strong(&earned_until, &last, now) || !last)
    return credit;
  int64_t share = (int64_t)oscar_options.trap_budget * 3; /* of 400 */
  int64_t room = RESERVE + (int64_t)SAVINGS_TIME / 400 * share - credit;
  int64_t earned = (int64_t)(now - last) * share / 400;
  credit += earned < room ? earned : room;
  return credit;
}

static bool site_is_due(struct site *site) {
  uint64_t now = os_now();
  int64_t available = earn(now);
  uint32_t now_us = (uint32_t)(now / 1000);
  bool due = available >= RESERVE;
  if (!due && available > 0) {
    due = now_us - site->last_us >= 1U << ((RESERVE - available) * WAIT_DOUBLINGS / RESERVE);
  }
  if (due) site->last_us = now_us;
  site->stride = due ? site->stride / 2 : (uint8_t)min_size(site->stride * 2U + 1, SKIP_MAX);
  site->skip = available >= RESERVE ? 0 : site->stride;
  return due;
}

/* Only the slow path comes here, so a pause ends at the thread's first refill after its time. */
static bool is_watching(struct cache *cache, struct sampler *sampler) {
  if (local.fast != cache && sampler->watched++ < WATCH_CALLS) return true;
  uint64_t now = os_now();
  if (local.fast != cache) {
    sampler->resume_at =
        sampler->watch_began + (uint64_t)WATCH_CALLS * WATCH_COST * 400 / oscar_options.trap_budget;
  }
  if (now < sampler->resume_at && !local.ended) {
    local.fast = cache;
    return false;
  }
  local.fast = &cache_empty;
  sampler->watch_began = now;
  sampler->watched = 0;
  return true;
}

bool budget_admits(struct cache *cache, uintptr_t site) {
  if (!cache->sampler) cache->sampler = meta_alloc(sizeof *cache->sampler);
  if (!cache->sampler || !is_watching(cache, cache->sampler)) return false;
  struct site *entry = &cache->sampler->sites[(site * 0x9e3779b97f4a7c15UL >> 32) % SITES];
  if (!entry->skip) return site_is_due(entry);
  entry->skip--;
  return false;
}

void budget_charge_alloc(uint64_t began) {
  credit -= (int64_t)(os_now() - began) + HIDDEN_COST + FREE_COST;
}

void budget_charge_free(uint64_t began) {
  credit -= (int64_t)(os_now() - began) - FREE_COST;
}
