#include "preload/exec.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/environment.h"
#include "preload/interposed.h"
#include "preload/redirect.h"
#include "preload/route.h"
#include "report/report.h"

#define OPTIONS "OSCAR_OPTIONS"

static bool hooked, had_oscar, had_options;

static bool names(char *const *environment, const char *variable, const char *part) {
  const char *value = environment_value(environment, variable);
  return value && strstr(value, part);
}

static bool has_oscar(char *const *environment) {
  return names(environment, "LD_PRELOAD", "liboscar.so") ||
         names(environment, "LD_LIBRARY_PATH", "oscar/glibc");
}

static bool has_options(char *const *environment) {
  const char *value = environment_value(environment, OPTIONS);
  return value && *value;
}

/* A bad address is the kernel's to refuse. Entries lie together, so few pages need a look. */
static bool can_read(char *const *environment) {
  uintptr_t known[2] = {0};
  for (; environment; environment++) {
    for (int i = 0; i < 2; i++) {
      uintptr_t page = align_down(i ? (uintptr_t)*environment : (uintptr_t)environment, PAGE);
      if (i && !*environment) return true;
      if (!page || (page != known[i] && !os_readable(page))) return false;
      known[i] = page;
    }
  }
  return true;
}

/* A search of PATH fails many times. */
static NOINLINE bool can_run(long directory, const char *path, long flags) {
  struct stat status = {0};
  flags &= AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW;
  if (OS_TRY(SYS_newfstatat, directory, path, &status, flags) || !S_ISREG(status.st_mode)) {
    return false;
  }
  return path && (!*path || OS_TRY(SYS_faccessat, directory, path, X_OK) != -EACCES);
}

static NOINLINE void give_notice(const char *path, bool keeps_oscar) {
  struct text text = {0};
  text_add(&text, "exec of '");
  text_add_escaped(&text, path, min_size(strlen(path), TEXT_MAX / 8));
  text_add(&text, keeps_oscar ? "' drops " OPTIONS " from the environment"
                              : "' drops Oscar from the environment");
  report_notice_text(text.bytes);
}

long interposed_exec(long number, const long args[6]) {
  bool at = number == SYS_execveat;
  const char *path = (const char *)args[at];
  char *const *environment = (char *const *)args[at + 2];
  if (had_oscar && can_read(environment)) {
    bool keeps_oscar = has_oscar(environment);
    bool keeps_all = keeps_oscar && (!had_options || has_options(environment));
    if (!keeps_all && can_run(at ? args[0] : AT_FDCWD, path, at ? args[4] : 0)) {
      give_notice(path, keeps_oscar);
    }
  }
  return address_limit_exec(number, args);
}

static int replacement_execveat(int directory, const char *path, char *const arguments[],
                                char *const environment[], int flags) {
  return (int)libc_result(
      interposed_exec(SYS_execveat, OS_ARGS(directory, path, arguments, environment, flags)));
}

static int replacement_execve(const char *path, char *const arguments[],
                              char *const environment[]) {
  return (int)libc_result(interposed_exec(SYS_execve, OS_ARGS(path, arguments, environment)));
}

static int replacement_fexecve(int file, char *const arguments[], char *const environment[]) {
  if (file < 0 || !arguments || !environment) return (int)libc_result(-EINVAL);
  return replacement_execveat(file, "", arguments, environment, AT_EMPTY_PATH);
}

void exec_start(void) {
  had_oscar = has_oscar(environment_at_start());
  had_options = has_options(environment_at_start());
  hooked = redirect("execve", (uintptr_t)replacement_execve) &&
           redirect("execveat", (uintptr_t)replacement_execveat) &&
           redirect("fexecve", (uintptr_t)replacement_fexecve);
}

bool exec_is_hooked(void) {
  return hooked;
}
