#include "sweep/workers.h"

#include <linux/futex.h>
#include <sched.h>

#include "base/meta.h"
#include "base/options.h"
#include "base/os.h"
#include "sweep/scan.h"

enum { WORKERS_MAX = 63, PIECES_MAX = 2048 };
#define PIECE_MIN (512 * KIB)
#define PIECES_PER_RANGE 64
#define BYTES_PER_WORKER (4 * MIB) /* less is scanned before a thread could start */

#define THREAD_FLAGS                                                                  \
  (CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM | \
   CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID)

/* Not in globals, where the next sweep would take the addresses for the program's pointers. */
static struct crew {
  struct {
    uintptr_t start, end;
  } pieces[PIECES_MAX];
  void *stacks[WORKERS_MAX];
  _Atomic uint32_t ids[WORKERS_MAX];
} * crew;

static size_t piece_count, piece_bytes, job_count;
static void (*current_job)(size_t);
static _Atomic size_t next_task;

static bool have_crew(void) {
  if (!crew && oscar_options.sweep_threads > 1) crew = meta_alloc(sizeof *crew);
  return crew != NULL;
}

void workers_scan(uintptr_t start, uintptr_t end) {
  size_t piece = align_up(max_size(PIECE_MIN, (end - start) / PIECES_PER_RANGE), PAGE);
  for (; end - start >= piece && piece_count < PIECES_MAX && have_crew(); start += piece) {
    crew->pieces[piece_count].start = start;
    crew->pieces[piece_count++].end = start + piece;
    piece_bytes += piece;
  }
  scan_range(start, end);
}

static void work(void) {
  for (size_t task; (task = next_task++) < piece_count + job_count;) {
    if (task < piece_count) {
      scan_range(crew->pieces[task].start, crew->pieces[task].end);
    } else {
      current_job(task - piece_count);
    }
  }
}

static bool start_worker(size_t index) {
  if (!crew->stacks[index]) crew->stacks[index] = meta_alloc(META_MAX);
  if (!crew->stacks[index] || !sandbox_permits(SYS_clone, OS_ARGS(THREAD_FLAGS))) return false;
  uintptr_t top = (uintptr_t)crew->stacks[index] + META_MAX;
  return !os_failed(arch_spawn(THREAD_FLAGS, top, &crew->ids[index], work));
}

/* The kernel clears the id when the thread has ended, and wakes it as a shared futex. */
static void join_worker(size_t index) {
  for (uint32_t id; (id = crew->ids[index]);) {
    long error = OS_CALL(SYS_futex, &crew->ids[index], FUTEX_WAIT, id, 0);
    if (error && error != -EAGAIN && error != -EINTR) os_fatal("futex wait failed", error);
  }
}

void workers_run(void (*job)(size_t), size_t count, size_t bytes) {
  current_job = job;
  job_count = count;
  next_task = 0;
  size_t wanted =
      min_size(oscar_options.sweep_threads - 1, (bytes + piece_bytes) / BYTES_PER_WORKER);
  size_t started = 0;
  while (started < wanted && have_crew() && start_worker(started)) started++;
  work();
  while (started) join_worker(--started);
  piece_count = piece_bytes = 0;
}
