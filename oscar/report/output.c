#include "report/output.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/options.h"
#include "base/os.h"

/* Out of the way of programs that count on low descriptors. */
enum { KEPT_DESCRIPTOR_MIN = 500 };

struct file {
  long descriptor; /* negative if none */
  dev_t device;
  ino_t inode;
};

static struct file original_stderr = {.descriptor = -1}, kept = {.descriptor = -1};

static struct file identify(long descriptor) {
  struct stat status = {0};
  long error = descriptor < 0 ? descriptor : OS_TRY(SYS_fstat, descriptor, &status);
  return (struct file){error ? error : descriptor, status.st_dev, status.st_ino};
}

static bool is_unchanged(const struct file *file) {
  struct file now = identify(file->descriptor);
  return now.descriptor >= 0 && now.device == file->device && now.inode == file->inode;
}

static long open_log(void) {
  int flags = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY;
  return OS_TRY(SYS_openat, AT_FDCWD, oscar_options.log, flags, S_IRUSR | S_IWUSR);
}

/* The kept descriptor outlasts a chroot, a change of user, and programs that close stderr in an
 * exit handler. Without one, each line opens the log anew. */
long output_start(void) {
  original_stderr = identify(STDERR_FILENO);
  bool logging = *oscar_options.log;
  if (!logging && !oscar_options.stats) return 0;
  long source = logging ? open_log() : STDERR_FILENO;
  if (source < 0) return source;
  kept = identify(OS_TRY(SYS_fcntl, source, F_DUPFD_CLOEXEC, KEPT_DESCRIPTOR_MIN));
  if (logging) os_close(source);
  return 0;
}

void output_after_fork(void) {
  if (*oscar_options.log) return;
  if (is_unchanged(&kept)) os_close(kept.descriptor);
  kept.descriptor = -1;
}

static void write_line(long descriptor, const struct text *line) {
  uint64_t quiet = os_signal_bit(SIGPIPE) | os_signal_bit(SIGXFSZ);
  uint64_t mask = os_signal_mask(SIG_BLOCK, quiet);
  long result = 0;
  for (size_t done = 0; done<line->length; done += result> 0 ? (size_t)result : 0) {
    result = OS_TRY(SYS_write, descriptor, line->bytes + done, line->length - done);
    if (result <= 0 && result != -EINTR) break;
  }
  if (result == -EPIPE || result == -EFBIG) {
    uint64_t raised = os_signal_bit(result == -EPIPE ? SIGPIPE : SIGXFSZ);
    OS_TRY(SYS_rt_sigtimedwait, &raised, 0, &(struct timespec){0}, sizeof raised);
  }
  os_signal_mask(SIG_UNBLOCK, quiet & ~mask);
}

static void output(struct text *line, bool to_any_stderr) {
  line->length = min_size(line->length, TEXT_MAX - 2);
  text_add(line, "\n");
  if (is_unchanged(&kept)) {
    write_line(kept.descriptor, line);
    return;
  }
  long log = *oscar_options.log ? open_log() : -1;
  if (log >= 0) {
    write_line(log, line);
    os_close(log);
  } else if (to_any_stderr || is_unchanged(&original_stderr)) {
    write_line(STDERR_FILENO, line);
  }
}

void output_report(struct text *line) {
  output(line, true);
}

void output_remark(struct text *line) {
  output(line, false);
}
