/* Owns traces: where, and on which thread, objects were allocated and freed. Each distinct trace is
 * stored once and never removed, and an object keeps only its number. When the store is half full,
 * new traces leave out their thread; when it is full, they are dropped.
 *
 * Finding a trace takes no lock. Adding one takes LOCK_HISTORY, inside a critical section. */
#ifndef OSCAR_REPORT_HISTORY_H
#define OSCAR_REPORT_HISTORY_H

#include "base/layout.h"
#include "base/options.h"

/* 0 is no trace. Unless history=stacks, a number fits in 16 bits. */
typedef uint32_t trace_id;

enum event { EVENT_ALLOCATED, EVENT_FREED, EVENT_COUNT };

/* Which calls may release an object. Only `debug` tells them apart. */
enum family { FAMILY_MALLOC, FAMILY_NEW, FAMILY_NEW_ARRAY };

struct frame {
  uint64_t offset : 48; /* in the module's file, or the address if there is no module */
  uint64_t module : 16;
};

/* The gdb extension reads this too. */
struct trace {
  uint64_t key; /* a hash of the addresses as they were */
  trace_id next;
  _Atomic uint32_t epoch; /* in which those addresses last meant these frames */
  int thread;             /* or 0 */
  uint8_t count, family;
  _Atomic uint8_t verdict; /* report/suppressions.c */
  struct frame frames[];
};

enum { TRACE_UNIT = 32, SITE_BUCKETS = 1024 };

struct history_store {
  size_t bucket_mask, used, capacity; /* in units; all zero until history_start */
  uintptr_t loader_start, loader_bytes;
  _Atomic uint32_t epoch;
};

SHARED_VARIABLE struct history_store history;
SHARED_VARIABLE THREAD_LOCAL int history_thread; /* the caller's id, once it has allocated */

void history_start(void);

/* The bytes that an object needs for each of its traces. */
INLINE size_t history_width(void) {
  if (oscar_options.history == HISTORY_OFF) return 0;
  return oscar_options.history == HISTORY_STACKS ? sizeof(uint32_t) : sizeof(uint16_t);
}

INLINE struct trace *history_trace(trace_id id) {
  return (struct trace *)(areas[AREA_HISTORY].start + (size_t)id * TRACE_UNIT);
}

INLINE _Atomic trace_id *history_bucket(uint64_t key, int thread) {
  size_t hash = (key + (uint64_t)thread) * 0x9e3779b97f4a7c15UL >> 40;
  return (_Atomic trace_id *)areas[AREA_HISTORY].start + (hash & history.bucket_mask);
}

/* The trace of the call that returns to `site`: its whole stack with history=stacks. */
trace_id history_record_slowly(uintptr_t site, enum family family);

INLINE trace_id history_record(uintptr_t site, enum family family) {
  if (LIKELY(history.bucket_mask == SITE_BUCKETS - 1)) {
    trace_id id = *history_bucket(site - 1, history_thread);
    const struct trace *trace = history_trace(id);
    if (LIKELY(trace->key == site - 1 && trace->thread == history_thread &&
               RELAXED_LOAD(trace->epoch) == RELAXED_LOAD(history.epoch) && id)) {
      return id;
    }
  }
  return history_record_slowly(site, family);
}

/* A trace of the site alone, for any thread. */
trace_id history_site(uintptr_t site);

#endif
