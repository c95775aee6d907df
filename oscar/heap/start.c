#include "heap/start.h"

#include <pthread.h>
#include <string.h>

#include "base/options.h"
#include "base/os.h"
#include "heap/batch.h"
#include "heap/resident.h"
#include "heap/settings.h"
#include "report/output.h"
#include "report/suppressions.h"
#include "report/symbolizer.h"
#include "threads/registry.h"

bool heap_is_hooked;
static bool started;
static pthread_key_t exit_key;

static void on_thread_exit(void *unused) {
  (void)unused;
  critical_enter();
  local.ended = true;
  cache_release();
  batch_flush_all();
  if (sandbox_permits(SYS_timer_delete, OS_ARGS(0))) resident_stop_timer();
  critical_leave();
}

void heap_start(void) {
  if (started) return;
  started = true;
  os_pid = OS_CALL(SYS_getpid, 0);
  settings_read();
  long error = output_start();
  if (error) {
    struct text reason = {0};
    text_add(&reason, "can't open the log '");
    text_add_escaped(&reason, oscar_options.log, strlen(oscar_options.log));
    text_add(&reason, "', so lines go to stderr: ");
    text_add(&reason, strerrordesc_np((int)-error));
    report_notice_text(reason.bytes);
  }
  symbolizer_start();
  layout_start();
}

void heap_set_hooked(void) {
  int error = pthread_key_create(&exit_key, on_thread_exit);
  if (error) os_fatal("pthread_key_create failed", -error);
  history_start();
  suppressions_start();
  heap_is_hooked = true;
}

void heap_start_thread(void) {
  heap_start();
  if (!heap_is_hooked) return;
  local.enrolled = true; /* first, as pthread_setspecific may allocate */
  local.ended = pthread_setspecific(exit_key, &local) != 0;
  history_thread = self.id ? self.id : *thread_id(thread_current());
  if (!local.ended) resident_start_timer();
}

void heap_after_fork(void) {
  history_thread = (int)os_pid;
  caches_after_fork();
  arenas_after_fork();
  if (local.enrolled) resident_start_timer();
}
