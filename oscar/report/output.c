#include "report/output.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/environment.h"
#include "base/options.h"
#include "base/os.h"

/* Out of the way of programs that count on low descriptors. */
enum { KEPT_DESCRIPTOR_MIN = 500, PROGRAM_NAME_MAX = 64 };
enum { APPENDING = O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY };

struct file {
  long descriptor; /* negative if none */
  dev_t device;
  ino_t inode;
};

static struct file original_stderr = {.descriptor = -1}, kept = {.descriptor = -1},
                   collected = {.descriptor = -1};
static bool per_process;

/* A copy, since servers write their titles over their arguments. */
static char program[PROGRAM_NAME_MAX];

const char *output_program(void) {
  return program;
}

static struct file identify(long descriptor) {
  struct stat status = {0};
  long error = descriptor < 0 ? descriptor : OS_TRY(SYS_fstat, descriptor, &status);
  return (struct file){error ? error : descriptor, status.st_dev, status.st_ino};
}

static bool is_unchanged(const struct file *file) {
  struct file now = identify(file->descriptor);
  return now.descriptor >= 0 && now.device == file->device && now.inode == file->inode;
}

/* ---- The log ---- */

/* Expands %p, %e and %%, with `process` for the first. False if the result is too long. */
static bool expand(char path[OPTION_PATH_MAX], const char *process) {
  size_t length = 0;
  for (const char *at = oscar_options.log; *at; at++) {
    bool is_code = *at == '%' && at[1] && strchr("pe%", at[1]);
    at += is_code;
    struct slice part = {at, 1};
    if (is_code && *at != '%') part = slice_of(*at == 'p' ? process : program);
    per_process |= is_code && *at == 'p';
    if (length + part.length >= OPTION_PATH_MAX) return false;
    for (size_t i = 0; i < part.length; i++) {
      bool harmless = !is_code || (part.at[i] > ' ' && (i || *part.at != '.'));
      path[length++] = harmless ? part.at[i] : '_';
    }
  }
  path[length] = '\0';
  return true;
}

/* Anyone who can write to the folder can guess the name, and put a link or a file there first. */
static long open_own_file(const char *path) {
  long file = OS_TRY(SYS_openat, AT_FDCWD, path, APPENDING | O_CREAT | O_NOFOLLOW | O_NONBLOCK,
                     S_IRUSR | S_IWUSR);
  struct stat status = {0};
  if (file < 0 || (OS_TRY(SYS_fstat, file, &status) == 0 && S_ISREG(status.st_mode) &&
                   status.st_nlink == 1 && status.st_uid == OS_TRY(SYS_geteuid, 0))) {
    return file;
  }
  os_close(file);
  return -EACCES;
}

static NOINLINE long open_log(const char *process) {
  char path[OPTION_PATH_MAX];
  if (!expand(path, process)) return -ENAMETOOLONG;
  if (per_process) return open_own_file(path);
  return OS_TRY(SYS_openat, AT_FDCWD, path, APPENDING | O_CREAT, S_IRUSR | S_IWUSR);
}

static long open_own_log(void) {
  char digits[16] = {0}, *first = digits + sizeof digits - 1;
  for (long pid = os_pid; pid; pid /= 10) *--first = (char)('0' + pid % 10);
  return open_log(first);
}

static long open_collected(void) {
  return OS_TRY(SYS_openat, AT_FDCWD, oscar_options.collect, APPENDING);
}

static struct file keep(long source) {
  if (source < 0) return (struct file){.descriptor = source};
  return identify(OS_TRY(SYS_fcntl, source, F_DUPFD_CLOEXEC, KEPT_DESCRIPTOR_MIN));
}

/* A kept descriptor outlasts a chroot, a change of user, and programs that close stderr in an exit
 * handler. Without one, each line opens its file anew. A process's own log is made only when there
 * is something to say, so one that is shared stands by in case it can't be. */
long output_start(void) {
  const char *path = environment_program(), *slash = strrchr(path, '/');
  path = slash ? slash + 1 : path;
  memcpy(program, path, strnlen(path, sizeof program - 1));
  original_stderr = identify(STDERR_FILENO);
  if (*oscar_options.collect) {
    long file = open_collected();
    collected = keep(file);
    if (file >= 0) os_close(file);
  }
  if (!*oscar_options.log) {
    if (oscar_options.stats) kept = keep(STDERR_FILENO);
    return 0;
  }
  long log = open_log("shared");
  kept = keep(log);
  if (log >= 0) os_close(log);
  /* It may be another user's. */
  return log >= 0 || (per_process && log == -EACCES) ? 0 : log;
}

void output_after_fork(void) {
  if (*oscar_options.log) return;
  if (is_unchanged(&kept)) os_close(kept.descriptor);
  kept.descriptor = -1;
}

/* ---- Writing ---- */

struct destination output_open(bool goes_on) {
  bool has_kept = is_unchanged(&kept);
  long log = *oscar_options.log && (per_process || !has_kept) ? open_own_log() : -1;
  if (log >= 0) return (struct destination){log, true};
  if (has_kept) return (struct destination){kept.descriptor, false};
  return (struct destination){!goes_on || is_unchanged(&original_stderr) ? STDERR_FILENO : -1,
                              false};
}

void output_close(struct destination destination) {
  if (destination.opened) os_close(destination.descriptor);
}

void output_write(long descriptor, struct slice bytes) {
  uint64_t quiet = os_signal_bit(SIGPIPE) | os_signal_bit(SIGXFSZ);
  uint64_t mask = os_signal_mask(SIG_BLOCK, quiet);
  long result = 0;
  for (size_t done = 0; done != bytes.length; done += result > 0 ? (size_t)result : 0) {
    result = OS_TRY(SYS_write, descriptor, bytes.at + done, bytes.length - done);
    if (result <= 0 && result != -EINTR) break;
  }
  if (result == -EPIPE || result == -EFBIG) {
    uint64_t raised = os_signal_bit(result == -EPIPE ? SIGPIPE : SIGXFSZ);
    OS_TRY(SYS_rt_sigtimedwait, &raised, 0, &(struct timespec){0}, sizeof raised);
  }
  os_signal_mask(SIG_UNBLOCK, quiet & ~mask);
}

static void output(struct text *line, bool goes_on) {
  line->length = min_size(line->length, TEXT_MAX - 2);
  text_add(line, "\n");
  struct destination destination = output_open(goes_on);
  if (destination.descriptor >= 0) {
    output_write(destination.descriptor, (struct slice){line->bytes, line->length});
  }
  output_close(destination);
}

void output_report(struct text *line) {
  output(line, false);
}

void output_remark(struct text *line) {
  output(line, true);
}

void output_collect(struct slice bytes) {
  bool has_kept = is_unchanged(&collected);
  long file = has_kept ? collected.descriptor : open_collected();
  if (file < 0) return;
  output_write(file, bytes);
  if (!has_kept) os_close(file);
}
