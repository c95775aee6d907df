#include "report/counters.h"

#include "base/options.h"
#include "base/os.h"
#include "report/output.h"

struct counters counters;
const char *_Atomic counters_backend;

#define COUNTER(name) TALLY_EACH(name, STAT_BIT(name), counters.name, 1, 0);
OSCAR_STATS(COUNTER)
#undef COUNTER

void counters_note_fallback(enum notice cause) {
  counters.fallbacks++;
  if (cause == NOTICE_MAPPINGS) counters.no_mappings++;
  if (cause == NOTICE_ADDRESS_LIMIT) counters.no_address_space++;
  if (cause == NOTICE_RANGE_USED_UP) counters.no_shadow_range++;
  if (cause == NOTICE_REFUSED) counters.shadows_refused++;
  if (cause == NOTICE_RSS) counters.over_rss_limit++;
}

struct oscar_stats counters_read(void) {
  struct oscar_stats stats = {0};
  for (const struct tally *tally = __start_oscar_tallies; tally < __stop_oscar_tallies; tally++) {
    for (size_t i = 0; i < tally->count; i++) {
      stats_add(&stats, tally->stats,
                *(const volatile uint64_t *)(tally->first + i * tally->stride));
    }
  }
  return stats;
}

void counters_print(const struct oscar_stats *stats, const char *route, const char *backend) {
  struct text text = {0};
  text_add(&text, "oscar: stats: pid=");
  text_add_number(&text, (uint64_t)os_pid);
  text_add(&text, " program=");
  for (const char *c = output_program(); *c; c++) text_add_escaped(&text, *c == ' ' ? "_" : c, 1);
  text_add(&text, " route=");
  text_add(&text, route);
  text_add(&text, " mode=");
  options_describe_choice(&text, "mode", oscar_options.mode);
  text_add(&text, " backend=");
  text_add(&text, backend);
  text_add(&text, " trapped=");
  uint64_t permille = stats->allocations ? stats->shadowed * 1000 / stats->allocations : 0;
  text_add_number(&text, permille / 10);
  text_add(&text, ".");
  text_add_number(&text, permille % 10);
  text_add(&text, "%");
#define PRINT(name)               \
  text_add(&text, " " #name "="); \
  text_add_number(&text, stats->name);
  OSCAR_STATS(PRINT)
#undef PRINT
  output_remark(&text);
}
