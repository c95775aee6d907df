#include "fork.h"

#include <sched.h>
#include <sys/rseq.h>

#include "base/layout.h"
#include "base/os.h"
#include "heap/arena.h"
#include "heap/batch.h"
#include "heap/resident.h"
#include "heap/start.h"
#include "pool/memory.h"
#include "rebuild.h"
#include "report/output.h"
#include "sweep/pagemap.h"
#include "threads/self.h"
#include "threads/signals.h"
#include "threads/world.h"

/* A thread in a slow disk call takes its signal only afterwards. */
#define PATIENCE ((uint64_t)11000000000)
enum { RSEQ_BYTES_MIN = 32 };

static void become_child(void) {
  os_pid = OS_CALL(SYS_getpid, 0);
  signals_after_fork();
  heap_after_fork();
  output_after_fork();
  pagemap_after_fork();
}

/* Nothing that the child would have to rebuild should be left if it is not needed. A process that
 * forks often also keeps its slabs narrow. */
static void tidy_arenas(void) {
  for (struct arena *arena = arenas; arena < arenas + ARENA_COUNT; arena++) {
    batch_flush(arena);
    arena_drop_spare_views(arena);
    for (size_t lane = 0; lane < LANE_COUNT; lane++) {
      if (arena->lanes[lane].churn) arena->lanes[lane].churn = 0;
    }
  }
}

/* The kernel writes a thread's rseq area before the child's first instruction. On a small stack
 * from malloc, that area is not there yet. */
static bool switch_rseq(bool on) {
  uintptr_t area = (uintptr_t)__builtin_thread_pointer() + (uintptr_t)__rseq_offset;
  return __rseq_size && area_contains(AREA_SHADOWS, area) &&
         OS_TRY(SYS_rseq, area, max_size(__rseq_size, RSEQ_BYTES_MIN),
                on ? 0 : RSEQ_FLAG_UNREGISTER, RSEQ_SIG) == 0;
}

static long clone_with_snapshot(void *argument) {
  /* The caller's stack may be on the heap too. */
  struct fork_call call = *(const struct fork_call *)argument;
  struct snapshot snapshot;
  tidy_arenas();
  resident_make_room();
  if (!snapshot_take(&snapshot)) return -ENOMEM;
  if (!rebuild_prepare(&snapshot)) {
    snapshot_drop(&snapshot);
    return -ENOMEM;
  }
  bool rseq_off = switch_rseq(false);
  long child = arch_syscall(call.number, call.args);
  if (child) {
    snapshot_drop(&snapshot);
  } else {
    rebuild(&snapshot);
    become_child();
    if (area_contains(AREA_SHADOWS, (uintptr_t)call.child_tid)) *call.child_tid = (int)os_pid;
  }
  if (rseq_off && !switch_rseq(true)) os_fatal("can't register rseq again after fork", 0);
  return child;
}

static bool has_shared_memory(void) {
  return shared_slab_count() || pools.first;
}

/* False, with nothing done, if the child needs a snapshot. */
static bool clone_plainly(const struct fork_call *call, long *child) {
  if (has_shared_memory()) return false;
  batch_flush_all();
  lock_all();
  bool plain = !has_shared_memory();
  if (plain) {
    uint64_t mask = signals_block_handled();
    *child = arch_syscall(call->number, call->args);
    if (!*child) become_child();
    os_signal_mask(SIG_SETMASK, mask);
  }
  unlock_all();
  return plain;
}

long fork_process(struct fork_call call) {
  /* Only a fault handler gets here from inside the allocator, whose records are then half changed.
   */
  if (self.depth) return -EAGAIN;
  long child;
  world_lock();
  if (!clone_plainly(&call, &child) && !world_run(clone_with_snapshot, &call, PATIENCE, &child)) {
    child = -ENOMEM;
  }
  world_unlock();
  return child;
}

long fork_for_glibc(int *child_tid) {
  long flags = CLONE_CHILD_SETTID | CLONE_CHILD_CLEARTID | SIGCHLD;
  return fork_process((struct fork_call){SYS_clone, {flags, 0, 0, (long)child_tid}, child_tid});
}
