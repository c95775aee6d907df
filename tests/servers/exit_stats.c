/* Oscar prints its counters at exit(), but the workers of some servers leave by _exit(). Preloaded,
 * this appends theirs to the file that EXIT_STATS_LOG names, in the same form. */
#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <oscar/oscar.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static __typeof__(oscar_get_stats) *get_stats;
static void (*real_exit)(int) __attribute__((noreturn));
/* A copy, as servers overwrite their environment with a process title. */
static char log_path[PATH_MAX];

__attribute__((constructor)) static void start(void) {
  get_stats = (__typeof__(get_stats))dlsym(RTLD_DEFAULT, "oscar_get_stats");
  real_exit = (__typeof__(real_exit))dlsym(RTLD_NEXT, "_exit");
  const char *path = getenv("EXIT_STATS_LOG");
  if (!real_exit || !path || snprintf(log_path, sizeof log_path, "%s", path) >= PATH_MAX) abort();
}

#define FORMAT(name) " " #name "=%" PRIu64
#define VALUE(name) , stats.name

void _exit(int status) {
  /* A sandboxed process can't open the log. A test that needs a line fails when it is missing. */
  int log = get_stats ? open(log_path, O_WRONLY | O_APPEND) : -1;
  if (log >= 0) {
    struct oscar_stats stats;
    get_stats(&stats, sizeof stats);
    int written =
        dprintf(log, "oscar: stats: pid=%d" OSCAR_STATS(FORMAT) "\n", getpid() OSCAR_STATS(VALUE));
    if (written < 0) abort();
  }
  real_exit(status);
}
