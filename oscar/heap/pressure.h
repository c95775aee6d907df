/* Decides when a sweep is worth its cost. It only raises a flag: the sweep starts once the thread
 * has left its critical section. The counts are atomic and rough, and take no lock. */
#ifndef OSCAR_HEAP_PRESSURE_H
#define OSCAR_HEAP_PRESSURE_H

#include "base/common.h"

enum {
  PRESSURE_QUARANTINE = 1, /* freed slots should be released */
  PRESSURE_VIEWS = 2,      /* dead shadows in pinned views should be recycled */
  PRESSURE_ADDRESSES = 4   /* dead chunks should be recycled */
};

SHARED_VARIABLE _Atomic unsigned pressure;

/* For pools: the pages of their views that died since the last recycling. */
SHARED_VARIABLE _Atomic size_t pressure_pool_waste;

/* Bytes have entered the quarantine. */
void pressure_note_freed(size_t bytes);

/* An object is held because its shadow could not be revoked. */
void pressure_note_unrevoked(size_t bytes);

/* The heap is about to grow, by memory, by a view or by addresses. `failed` if it could not. */
void pressure_check_quarantine(bool failed);
void pressure_check_views(bool failed);
void pressure_check_addresses(void);

/* How many freed bytes make the next sweep due. */
size_t pressure_threshold(void);

/* A sweep has scanned `outside_bytes` outside the slabs, and left `unreleased` in the quarantine.
 */
void pressure_note_sweep(size_t outside_bytes, size_t unreleased);

#endif
