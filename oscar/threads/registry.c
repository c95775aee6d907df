#include "threads/registry.h"

#include "base/os.h"

/* A field's descriptor is its size in bits, its count and its offset. */
enum { OFFSET = 2 };
extern const uint32_t _thread_db_pthread_list[3], _thread_db_pthread_tid[3],
    _thread_db_rtld_global__dl_stack_used[3], _thread_db_rtld_global__dl_stack_user[3],
    _thread_db_sizeof_pthread;
extern char _rtld_global[];
extern void *__libc_stack_end;
void _dl_get_tls_static_info(size_t *size, size_t *alignment);

struct glibc_list {
  struct glibc_list *next, *previous;
};

/* How _rtld_global goes on from _dl_stack_user, which is the last field with a descriptor. */
struct glibc_stacks {
  struct glibc_list user, cache;
  size_t cache_bytes;
  uintptr_t in_flight;
  _Atomic uint32_t lock;
};

/* The stackblock and stackblock_size of a thread's descriptor. */
struct glibc_stack_block {
  uintptr_t start;
  size_t bytes;
};

static size_t stack_block_offset;

static struct glibc_stacks *stacks(void) {
  return (struct glibc_stacks *)(_rtld_global + _thread_db_rtld_global__dl_stack_user[OFFSET]);
}

static struct glibc_list *list_head(int list) {
  if (list) return &stacks()->user;
  return (struct glibc_list *)(_rtld_global + _thread_db_rtld_global__dl_stack_used[OFFSET]);
}

void registry_start(void) {
  /* The main thread's block is recorded as all memory below the end of its stack. */
  const uintptr_t *words = (const uintptr_t *)thread_current().pointer;
  for (size_t i = 1; i < _thread_db_sizeof_pthread / sizeof *words; i++) {
    if (!words[i - 1] && words[i] == (uintptr_t)__libc_stack_end) {
      stack_block_offset = (i - 1) * sizeof *words;
    }
  }
  const struct glibc_stacks *lists = stacks();
  if (!stack_block_offset || lists->cache.next != &lists->cache || lists->cache_bytes ||
      lists->in_flight || lists->lock) {
    os_fatal("this glibc keeps its threads in a way that Oscar doesn't know", 0);
  }
}

_Atomic uint32_t *registry_lock(void) {
  return &stacks()->lock;
}

bool registry_next(struct thread *thread) {
  size_t offset = _thread_db_pthread_list[OFFSET];
  struct glibc_list *link = thread->pointer ? (void *)(thread->pointer + offset) : list_head(0);
  while (link->next == list_head(thread->list)) {
    if (thread->list) return false;
    link = list_head(++thread->list);
  }
  thread->pointer = (uintptr_t)link->next - offset;
  return true;
}

int *thread_id(struct thread thread) {
  return (int *)(thread.pointer + _thread_db_pthread_tid[OFFSET]);
}

struct span thread_storage(struct thread thread) {
  size_t bytes, alignment;
  _dl_get_tls_static_info(&bytes, &alignment);
  uintptr_t end = thread.pointer + _thread_db_sizeof_pthread;
  return (struct span){end - bytes, end};
}

/* Touching the page below would grow the stack, but advice for a range with a hole just fails. */
static uintptr_t main_stack_start(uintptr_t end) {
  uintptr_t start = end - PAGE;
  size_t step = PAGE;
  for (; step < start && os_advise(start - step, step, MADV_NORMAL); step *= 2) start -= step;
  while ((step /= 2) >= PAGE) {
    if (os_advise(start - step, step, MADV_NORMAL)) start -= step;
  }
  return os_advise(start, PAGE, MADV_NORMAL) ? start : 0;
}

struct span thread_stack(struct thread thread) {
  const struct glibc_stack_block *block = (void *)(thread.pointer + stack_block_offset);
  if (block->start) return (struct span){block->start, block->start + block->bytes};
  /* The arguments and the environment array lie just above, and setenv stores pointers there. */
  uintptr_t *end = __libc_stack_end;
  end += *end + 2;
  while (*end) end++;
  uintptr_t top = align_up((uintptr_t)end, PAGE);
  return (struct span){main_stack_start(top), top};
}
