#include "report/history.h"

#include <dlfcn.h>

#include "base/lock.h"
#include "report/module.h"
#include "report/unwind.h"

enum { STACK_BUCKETS = 1 << 18, SITE_UNITS = 1 << 16, STACK_UNITS = 128 * MIB / TRACE_UNIT };

extern char _rtld_global[];

struct history_store history;
THREAD_LOCAL int history_thread;

void history_start(void) {
  if (oscar_options.history == HISTORY_OFF && !*oscar_options.suppressions) return;
  bool stacks = oscar_options.history == HISTORY_STACKS;
  size_t buckets = stacks ? STACK_BUCKETS : SITE_BUCKETS;
  if (!area_grow(AREA_HISTORY, buckets * sizeof(trace_id))) return;
  struct dl_find_object loader;
  if (_dl_find_object(_rtld_global, &loader) == 0) {
    history.loader_start = (uintptr_t)loader.dlfo_map_start;
    history.loader_bytes = (uintptr_t)loader.dlfo_map_end - history.loader_start;
  }
  history.used = buckets * sizeof(trace_id) / TRACE_UNIT;
  history.capacity = stacks ? STACK_UNITS : SITE_UNITS;
  history.bucket_mask = buckets - 1;
}

struct wanted {
  const uintptr_t *addresses;
  size_t count;
  uint64_t key;
  int thread;
  enum family family;
};

static bool matches(const struct trace *trace, const struct wanted *wanted) {
  return trace->key == wanted->key && trace->thread == wanted->thread &&
         trace->count == wanted->count && trace->family == wanted->family;
}

static trace_id find(const struct wanted *wanted) {
  trace_id id = *history_bucket(wanted->key, wanted->thread);
  for (const struct trace *trace; id; id = trace->next) {
    trace = history_trace(id);
    if (matches(trace, wanted) && trace->epoch == history.epoch) break;
  }
  return id;
}

static struct frame frame_at(uintptr_t address) {
  size_t number = module_remember(address);
  return (struct frame){address - (number ? module_numbered(number)->bias : 0), number};
}

static bool still_holds(const struct trace *trace, const struct wanted *wanted) {
  for (size_t i = 0; i < trace->count; i++) {
    if (trace->frames[i].module != frame_at(wanted->addresses[i]).module) return false;
  }
  return true;
}

static trace_id renew(const struct wanted *wanted) {
  trace_id id = *history_bucket(wanted->key, wanted->thread);
  for (struct trace *trace; id; id = trace->next) {
    trace = history_trace(id);
    uint32_t epoch = history.epoch;
    if (!matches(trace, wanted) || !still_holds(trace, wanted)) continue;
    trace->epoch = epoch;
    break;
  }
  return id;
}

static trace_id add(const struct wanted *wanted) {
  size_t units = divide_up(sizeof(struct trace) + wanted->count * sizeof(struct frame), TRACE_UNIT);
  size_t end = history.used + units;
  if (end > history.capacity / (wanted->thread ? 2 : 1) ||
      !area_grow(AREA_HISTORY, end * TRACE_UNIT)) {
    return 0;
  }
  trace_id id = (trace_id)history.used;
  history.used = end;
  _Atomic trace_id *bucket = history_bucket(wanted->key, wanted->thread);
  struct trace *trace = history_trace(id);
  *trace = (struct trace){.key = wanted->key,
                          .next = *bucket,
                          .epoch = history.epoch,
                          .thread = wanted->thread,
                          .count = (uint8_t)wanted->count,
                          .family = (uint8_t)wanted->family};
  for (size_t i = 0; i < wanted->count; i++) trace->frames[i] = frame_at(wanted->addresses[i]);
  *bucket = id;
  return id;
}

static trace_id intern(const uintptr_t *addresses, size_t count, int thread, enum family family) {
  struct wanted wanted = {addresses, count, addresses[0], thread, family};
  for (size_t i = 1; i < count; i++) {
    wanted.key = (wanted.key << 23 | wanted.key >> 41) * 0x9e3779b97f4a7c15UL + addresses[i];
  }
  if (*(volatile size_t *)&history.used + sizeof(struct stack) / TRACE_UNIT + 1 >
      history.capacity / 2) {
    trace_id id = find(&wanted);
    if (id) return id;
    wanted.thread = 0;
  }
  trace_id id = find(&wanted);
  if (id) return id;
  lock(LOCK_HISTORY);
  id = renew(&wanted);
  if (!id) id = add(&wanted);
  unlock(LOCK_HISTORY);
  return id;
}

/* The loader allocates before it maps a module, so its calls tell when addresses may change their
 * meaning. Its own traces are then always out of date, which brings each of its calls here. */
static void watch_loader(uintptr_t site) {
  if (site - history.loader_start >= history.loader_bytes) return;
  history.epoch++;
  unwind_forget();
}

trace_id history_site(uintptr_t site) {
  if (!history.capacity) return 0;
  trace_id id = intern(&(uintptr_t){site - 1}, 1, 0, FAMILY_MALLOC);
  watch_loader(site);
  return id;
}

static NOINLINE trace_id record_stack(uintptr_t site, enum family family) {
  struct stack stack;
  unwind_quickly(&stack, site);
  if (!stack.count) stack.frames[stack.count++] = site - 1;
  return intern(stack.frames, stack.count, history_thread, family);
}

trace_id history_record_slowly(uintptr_t site, enum family family) {
  if (!history.capacity || oscar_options.history == HISTORY_OFF || !site) return 0;
  trace_id id = oscar_options.history == HISTORY_STACKS
                    ? record_stack(site, family)
                    : intern(&(uintptr_t){site - 1}, 1, history_thread, FAMILY_MALLOC);
  watch_loader(site);
  return id;
}
