/* The two forms of `oscar status`: for people, and for Prometheus. */
#ifndef OSCAR_CLI_STATUS_OUTPUT_H
#define OSCAR_CLI_STATUS_OUTPUT_H

#include "base/common.h"
#include "cli/doctor/cost.h"
#include "cli/status/sample.h"

/* X(counter, label, words) for each cause of a fallback. */
#define FALLBACK_CAUSES(X)                                                      \
  X(no_mappings, "mappings", "for want of mappings (vm.max_map_count)")         \
  X(no_address_space, "address_space", "for want of address space (RLIMIT_AS)") \
  X(no_shadow_range, "shadow_range", "as shadow_range was used up")             \
  X(over_rss_limit, "rss_limit", "to stay below rss_limit")                     \
  X(shadows_refused, "refused", "refused by a sandbox or a locked-memory limit")

INLINE uint64_t other_fallbacks(const struct oscar_stats *stats) {
#define PLUS(counter, label, words) +stats->counter
  return stats->fallbacks - min_size(0 FALLBACK_CAUSES(PLUS), stats->fallbacks);
#undef PLUS
}

/* With one running thread, and with two. */
struct estimates {
  struct costs alone, threaded;
};

/* summary.c: on stdout. */
void summary_print(struct samples samples, const struct estimates *estimates);

/* metrics.c: `path` is replaced in one step, or is "-" for stdout. */
void metrics_write(const char *path, struct samples samples, const struct estimates *estimates);

#endif
