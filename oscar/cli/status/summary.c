/* `oscar status` as people read it. */
#include <inttypes.h>
#include <math.h>

#include "cli/status/output.h"

static void label(const char *text) {
  printf("  %-12s ", text);
}

static void print_bytes(uint64_t bytes, const char *after) {
  bool small = bytes < MIB;
  printf("%.1f %s%s", (double)bytes / (small ? KIB : MIB), small ? "KiB" : "MiB", after);
}

/* Rounded down, so that 100.0% means every object. */
static double percent(double share) {
  return (double)(long)(share * 1000) / 10;
}

static void print_trapped(const struct sample *sample) {
  label("trapped");
  uint64_t allocations = sample->runtime.stats.allocations;
  if (!allocations) {
    puts("nothing: it has not called Oscar's malloc, and may have another");
    return;
  }
  printf("%.1f%% of %" PRIu64 " objects", percent(sample_share_trapped(sample)), allocations);
  if (!isnan(sample->recent_share_trapped))
    printf(", %.1f%% just now", percent(sample->recent_share_trapped));
  putchar('\n');
}

static void print_cause(uint64_t count, const char *words) {
  if (!count) return;
  label("fallbacks");
  printf("%" PRIu64 " %s\n", count, words);
}

static void print_fallbacks(const struct oscar_stats *stats) {
#define PRINT(counter, label, words) print_cause(stats->counter, words);
  FALLBACK_CAUSES(PRINT)
#undef PRINT
  print_cause(other_fallbacks(stats), "for another cause");
  print_cause(stats->unrevoked, "frees whose shadow could not be revoked (vm.max_map_count)");
  if (stats->fallbacks || stats->unrevoked) return;
  label("fallbacks");
  puts("none");
}

static void print_rates(const struct sample *sample, const struct estimates *estimates) {
  double rate = sample->frees_per_second;
  if (isnan(rate)) return;
  label("frees");
  printf("%.0f a second, while using %.0f%% of a core\n", rate, 100 * sample->cores);
  for (int mode = 0; mode < COST_MODES; mode++) {
    double alone = costs_overhead(&estimates->alone, mode, rate);
    double threaded = costs_overhead(&estimates->threaded, mode, rate);
    if (isnan(alone)) continue;
    label(mode ? "" : "overhead");
    printf("%-10s %5.1f%% of a core", cost_modes[mode], 100 * alone);
    if (sample->facts.threads > 1 && !isnan(threaded))
      printf(", or %.1f%% while several threads run", 100 * threaded);
    putchar('\n');
  }
}

static void print_sample(const struct sample *sample, const struct estimates *estimates) {
  const struct oscar_stats *stats = &sample->runtime.stats;
  printf("%d (%s): ", sample->pid, sample->name);
  if (!sample_is_protected(sample)) {
    puts(sample->state == SAMPLE_ON_OSCAR ? "not protected: Oscar is loaded with mode=off"
                                          : "not on Oscar");
    return;
  }
  printf("on Oscar, route %s, mode %s, back end %s\n", sample->runtime.route, sample->mode,
         sample->runtime.backend);
  print_trapped(sample);
  print_fallbacks(stats);
  if (stats->reports) {
    label("reports");
    printf("%" PRIu64 ", which its log has\n", stats->reports);
  }
  label("memory");
  print_bytes(sample->real_bytes, " real, ");
  print_bytes(sample->resident_bytes, " as RSS\n");
  label("heap");
  print_bytes(stats->heap_bytes, ", with ");
  print_bytes(stats->live_bytes, " live and ");
  print_bytes(stats->quarantine_bytes, " held; ");
  printf("%" PRIu64 " mappings\n", stats->mappings);
  label("sweeps");
  printf("%" PRIu64 " complete, %" PRIu64 " failed; the longest pause was %.1f ms\n", stats->sweeps,
         stats->failed_sweeps, (double)stats->pause_max_us / 1000);
  print_rates(sample, estimates);
}

void summary_print(struct samples samples, const struct estimates *estimates) {
  for (size_t i = 0; i < samples.count; i++) {
    enum sample_state state = samples.at[i].state;
    if (state == SAMPLE_ON_OSCAR || state == SAMPLE_NOT_ON_OSCAR)
      print_sample(&samples.at[i], estimates);
  }
}
