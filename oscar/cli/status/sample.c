#include "cli/status/sample.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <time.h>

#include "base/common.h"
#include "base/options.h"
#include "cli/message.h"

/* A name is cut at 15 bytes, perhaps inside a character, and Prometheus rejects bad UTF-8. */
static void spell_name(struct sample *sample) {
  char *end = sample->name;
  for (const char *c = sample->facts.name; *c; c++) {
    end += sprintf(end, *c >= ' ' && *c <= '~' && *c != '\\' ? "%c" : "\\x%02x", (unsigned char)*c);
  }
}

static bool has_memory(int folder) {
  char *status = proc_text(folder, "status");
  bool has = strstr(status, "\nVmRSS:");
  free(status);
  return has;
}

/* The folder of some thread that has not exited, as the first may have; or -1. */
static int open_live_thread(int folder) {
  int tasks = openat(folder, "task", O_RDONLY | O_DIRECTORY | O_CLOEXEC), thread = -1;
  if (tasks < 0) return -1;
  DIR *list = fdopendir(tasks);
  if (!list) FAIL("can't list threads: %m");
  for (const struct dirent *entry; thread < 0 && (entry = readdir(list));) {
    if (*entry->d_name == '.') continue;
    thread = openat(tasks, entry->d_name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (has_memory(thread)) break;
    proc_close(thread);
    thread = -1;
  }
  if (closedir(list) != 0) FAIL("can't list threads: %m");
  return thread;
}

static void read_memory_use(int thread, struct sample *sample) {
  char *status = proc_text(thread, "status"), *rollup = proc_text(thread, "smaps_rollup");
  uint64_t shared = proc_number(rollup, "\nPss_Shmem:") * KIB;
  /* PSS misses the pages of slabs that no shadow maps just now. */
  uint64_t unmapped = max_size(sample->runtime.stats.shared_bytes, shared) - shared;
  sample->real_bytes =
      (proc_number(rollup, "\nPss:") + proc_number(status, "\nVmPTE:")) * KIB + unmapped;
  sample->resident_bytes = proc_number(status, "\nVmRSS:") * KIB;
  free(rollup);
  free(status);
}

static void name_mode(struct sample *sample) {
  struct text mode = {0};
  options_describe_choice(&mode, "mode", sample->runtime.mode);
  snprintf(sample->mode, sizeof sample->mode, "%.15s", mode.length ? mode.bytes : "unknown");
}

static enum sample_state read_runtime(int thread, struct sample *sample) {
  int memory = openat(thread, "mem", O_RDONLY | O_CLOEXEC);
  FILE *maps = memory < 0 ? NULL : proc_stream(thread, "maps");
  bool denied = !maps && (errno == EACCES || errno == EPERM);
  enum remote_outcome outcome = maps ? remote_read(memory, maps, &sample->runtime) : REMOTE_DAMAGED;
  proc_close_stream(maps);
  proc_close(memory);
  if (outcome == REMOTE_ABSENT) return SAMPLE_NOT_ON_OSCAR;
  if (outcome == REMOTE_READ) return SAMPLE_ON_OSCAR;
  sample->trouble = "its counters are damaged, or take too long to read";
  if (outcome == REMOTE_OTHER_VERSION)
    sample->trouble = "it runs another version of Oscar; use that version's command";
  if (denied)
    sample->trouble =
        "permission denied; it takes the right to debug it, which root has with CAP_SYS_PTRACE";
  return SAMPLE_UNREADABLE;
}

static enum sample_state read_process(int folder, struct sample *sample) {
  if (!proc_facts(folder, &sample->facts)) return SAMPLE_GONE;
  spell_name(sample);
  struct timespec now;
  if (clock_gettime(CLOCK_MONOTONIC, &now) != 0) FAIL("can't read the clock: %m");
  sample->time = (double)now.tv_sec + (double)now.tv_nsec / 1e9;

  /* An exec, or the end of the thread, looks like damage or like a process without Oscar. */
  enum sample_state state = SAMPLE_GONE;
  for (int tries = 0; tries < 2 && state != SAMPLE_ON_OSCAR; tries++) {
    int thread = open_live_thread(folder);
    if (thread < 0) return SAMPLE_GONE;
    state = read_runtime(thread, sample);
    if (state == SAMPLE_ON_OSCAR) {
      name_mode(sample);
      read_memory_use(thread, sample);
    }
    if (!has_memory(thread)) state = SAMPLE_GONE;
    proc_close(thread);
  }
  return state;
}

static double share_trapped(uint64_t allocations, uint64_t shadowed, uint64_t unrevoked) {
  return allocations ? (double)min_size(shadowed - min_size(unrevoked, shadowed), allocations) /
                           (double)allocations
                     : NAN;
}

/* Threads run while they are counted, so a sum can be a little behind an earlier one. */
static uint64_t growth(uint64_t now, uint64_t before) {
  return now - min_size(before, now);
}

static void compare(struct sample *sample, const struct sample *earlier) {
  const struct oscar_stats *now = &sample->runtime.stats, *before = &earlier->runtime.stats;
  double seconds = sample->time - earlier->time;
  sample->frees_per_second = (double)growth(now->frees, before->frees) / seconds;
  sample->cores = (sample->facts.cpu_seconds - earlier->facts.cpu_seconds) / seconds;
  sample->recent_share_trapped = share_trapped(growth(now->allocations, before->allocations),
                                               growth(now->shadowed, before->shadowed),
                                               growth(now->unrevoked, before->unrevoked));
}

void sample_take(struct sample *sample, struct samples earlier) {
  *sample = (struct sample){
      .pid = sample->pid, .frees_per_second = NAN, .cores = NAN, .recent_share_trapped = NAN};
  int folder = proc_open(sample->pid);
  sample->state = folder < 0 ? SAMPLE_GONE : read_process(folder, sample);
  proc_close(folder);
  for (size_t i = 0; i < earlier.count && sample->state == SAMPLE_ON_OSCAR; i++) {
    const struct sample *other = &earlier.at[i];
    if (other->pid == sample->pid && other->state == SAMPLE_ON_OSCAR &&
        other->facts.started == sample->facts.started &&
        other->runtime.directory == sample->runtime.directory) {
      compare(sample, other);
    }
  }
}

bool sample_is_protected(const struct sample *sample) {
  return sample->state == SAMPLE_ON_OSCAR && sample->runtime.mode != MODE_OFF;
}

double sample_share_trapped(const struct sample *sample) {
  const struct oscar_stats *stats = &sample->runtime.stats;
  return share_trapped(stats->allocations, stats->shadowed, stats->unrevoked);
}
