/* `oscar status` in Prometheus's text format, in which the lines of a family stay together. */
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/status/output.h"

struct page {
  FILE *file;
  struct samples samples;
  const char *family;
};

static void begin(struct page *page, const char *name, const char *help) {
  size_t length = strlen(name), suffix = strlen("_total");
  bool counts = length > suffix && !strcmp(name + length - suffix, "_total");
  fprintf(page->file, "# HELP oscar_%s %s\n# TYPE oscar_%s %s\n", name, help, name,
          counts ? "counter" : "gauge");
  page->family = name;
}

/* Each of `labels` follows a comma. A value that is not known is left out. */
static void put(const struct page *page, const struct sample *sample, const char *labels,
                double value) {
  if (isnan(value)) return;
  fprintf(page->file, "oscar_%s{pid=\"%d\",program=\"", page->family, sample->pid);
  for (const char *c = sample->name; *c; c++)
    fprintf(page->file, strchr("\\\"", *c) ? "\\%c" : "%c", *c);
  fprintf(page->file, "\"%s} %.15g\n", labels, value);
}

#define EACH(page, sample)                               \
  for (const struct sample *sample = (page)->samples.at; \
       sample != (page)->samples.at + (page)->samples.count; sample++)
#define EACH_ON_OSCAR(page, sample) EACH(page, sample) if (sample->state == SAMPLE_ON_OSCAR)

static void put_presence(struct page *page) {
  begin(page, "up", "Whether Oscar protects the process.");
  EACH(page, sample) {
    if (sample->state == SAMPLE_ON_OSCAR || sample->state == SAMPLE_NOT_ON_OSCAR)
      put(page, sample, "", sample_is_protected(sample));
  }
  begin(page, "info", "How Oscar serves the process.");
  EACH_ON_OSCAR(page, sample) {
    char *labels = formatted(",route=\"%s\",mode=\"%s\",backend=\"%s\"", sample->runtime.route,
                             sample->mode, sample->runtime.backend);
    put(page, sample, labels, 1);
    free(labels);
  }
  begin(page, "readable", "Whether the process's memory could be read.");
  EACH(page, sample) {
    if (sample->state != SAMPLE_GONE) put(page, sample, "", sample->state != SAMPLE_UNREADABLE);
  }
}

static void put_figures(struct page *page) {
#define FAMILY(name, value, help) \
  begin(page, name, help);        \
  EACH_ON_OSCAR(page, sample) put(page, sample, "", (double)(value))
#define STAT(name) sample->runtime.stats.name
  FAMILY("allocations_total", STAT(allocations), "Objects handed out.");
  FAMILY("shadowed_total", STAT(shadowed), "Objects that had a shadow.");
  FAMILY("unrevoked_total", STAT(unrevoked), "Frees whose shadow could not be revoked.");
  FAMILY("trapped_ratio", sample_share_trapped(sample),
         "Share of all objects that trap once freed.");
  FAMILY("reports_total", STAT(reports), "Reports that the process has given and outlived.");
  FAMILY("frees_per_second", sample->frees_per_second, "Frees since the last reading.");
  FAMILY("real_memory_bytes", sample->real_bytes,
         "Memory with each page counted once, and page tables.");
  FAMILY("resident_memory_bytes", sample->resident_bytes,
         "RSS, which counts a page once for each shadow.");
  FAMILY("heap_bytes", STAT(heap_bytes), "Slabs and large objects.");
  FAMILY("live_bytes", STAT(live_bytes), "Live objects.");
  FAMILY("quarantine_bytes", STAT(quarantine_bytes), "Objects freed and not yet released.");
  FAMILY("mappings", STAT(mappings), "Kernel mappings that shadows take.");
  FAMILY("sweeps_total", STAT(sweeps), "Completed sweeps.");
  FAMILY("failed_sweeps_total", STAT(failed_sweeps), "Sweeps that could not see everything.");
  FAMILY("pause_seconds_total", STAT(pause_total_us) / 1e6,
         "Time for which sweeps stopped the process.");
  FAMILY("pause_max_seconds", STAT(pause_max_us) / 1e6, "The longest of those pauses.");

  begin(page, "fallbacks_total", "Objects quarantined because no shadow could be had.");
  EACH_ON_OSCAR(page, sample) {
#define PUT(counter, label, words) put(page, sample, ",cause=\"" label "\"", (double)STAT(counter));
    FALLBACK_CAUSES(PUT)
    put(page, sample, ",cause=\"other\"", (double)other_fallbacks(&sample->runtime.stats));
  }
}

static void put_estimate(const struct page *page, const struct sample *sample,
                         const struct costs *costs, int threads) {
  for (int mode = 0; mode < COST_MODES; mode++) {
    char *labels = formatted(",mode=\"%s\",running_threads=\"%d\"", cost_modes[mode], threads);
    put(page, sample, labels, costs_overhead(costs, mode, sample->frees_per_second));
    free(labels);
  }
}

static void put_all(FILE *file, struct samples samples, const struct estimates *estimates) {
  struct page page = {file, samples, NULL};
  put_presence(&page);
  put_figures(&page);
  begin(&page, "overhead_cores",
        "CPU beyond glibc's that a mode would take at this rate of frees.");
  EACH_ON_OSCAR(&page, sample) {
    put_estimate(&page, sample, &estimates->alone, 1);
    if (sample->facts.threads > 1) put_estimate(&page, sample, &estimates->threaded, 2);
  }
}

/* A new file is its owner's alone. Whoever made the old one has chosen who may read it. */
static bool take_over(int file, const char *path) {
  struct stat old;
  if (lstat(path, &old) != 0) return errno == ENOENT;
  if (S_ISREG(old.st_mode)) {
    /* Another user may have planted it, in a folder such as /tmp, in order to read it. */
    return old.st_uid != geteuid() ||
           (fchown(file, -1, old.st_gid) == 0 && fchmod(file, old.st_mode & DEFFILEMODE) == 0);
  }
  errno = S_ISDIR(old.st_mode) ? EISDIR : EEXIST;
  return false;
}

void metrics_write(const char *path, struct samples samples, const struct estimates *estimates) {
  if (!strcmp(path, "-")) {
    put_all(stdout, samples, estimates);
    return;
  }
  /* The suffix keeps a collector of *.prom from reading it. */
  char *scratch = formatted("%s.XXXXXX", path);
  int descriptor = mkostemp(scratch, O_CLOEXEC);
  if (descriptor < 0) FAIL("can't write '%s': %m", path);
  FILE *file = take_over(descriptor, path) ? fdopen(descriptor, "w") : NULL;
  if (file) put_all(file, samples, estimates);
  if (!file || ferror(file) || fclose(file) != 0 || rename(scratch, path) != 0) {
    say("can't write '%s': %s", path,
        errno == EEXIST ? "it is not a regular file" : strerror(errno));
    if (unlink(scratch) != 0) say("can't remove '%s': %m", scratch);
    exit(EXIT_OSCAR_FAILED);
  }
  free(scratch);
}
