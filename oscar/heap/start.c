#include "heap/start.h"

#include <pthread.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "base/options.h"
#include "base/os.h"
#include "heap/batch.h"
#include "report/counters.h"
#include "report/output.h"
#include "threads/self.h"

enum { EXIT_BAD_OPTIONS = 125 };

extern void *__libc_stack_end;

bool heap_is_hooked;
static bool started;
static pthread_key_t exit_key;

/* libc may not have set `environ` yet, so read what the kernel put on the stack: the count of the
 * arguments, the arguments, and the environment. */
static char *const *arguments(void) {
  return (char *const *)__libc_stack_end + 1;
}

static const char *find_options(void) {
  static const char prefix[] = "OSCAR_OPTIONS=";
  if (!__libc_stack_end || getauxval(AT_SECURE)) return NULL;
  for (char *const *entry = arguments() + *(const long *)__libc_stack_end + 1; *entry; entry++) {
    if (strncmp(*entry, prefix, sizeof prefix - 1) == 0) return *entry + sizeof prefix - 1;
  }
  return NULL;
}

static _Noreturn void refuse_options(const struct text *reason) {
  struct text line = {0};
  text_add(&line, "oscar: OSCAR_OPTIONS: ");
  text_add(&line, reason->bytes);
  *oscar_options.log = '\0';
  output_report(&line);
  _exit(EXIT_BAD_OPTIONS);
}

static void on_thread_exit(void *unused) {
  (void)unused;
  critical_enter();
  local.ended = true;
  cache_release();
  batch_flush_all();
  critical_leave();
}

void heap_start(void) {
  if (started) return;
  started = true;
  os_pid = OS_CALL(SYS_getpid, 0);
  struct text reason = {0};
  if (!options_parse(&oscar_options, find_options(), &reason)) refuse_options(&reason);
  counters_start(__libc_stack_end && *arguments() ? *arguments() : "");
  long error = output_start();
  if (error) {
    text_add(&reason, "can't open the log '");
    text_add_escaped(&reason, oscar_options.log, strlen(oscar_options.log));
    text_add(&reason, "', so lines go to stderr: ");
    text_add(&reason, strerrordesc_np((int)-error));
    report_notice_text(reason.bytes);
  }
  layout_start();
}

void heap_set_hooked(void) {
  int error = pthread_key_create(&exit_key, on_thread_exit);
  if (error) os_fatal("pthread_key_create failed", -error);
  heap_is_hooked = true;
}

void heap_start_thread(void) {
  heap_start();
  if (!heap_is_hooked) return;
  local.enrolled = true; /* first, as pthread_setspecific may allocate */
  local.ended = pthread_setspecific(exit_key, &local) != 0;
}
