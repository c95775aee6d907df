/* Spreads a scan over `sweep_threads` threads. The extra ones are bare clones that live for one
 * sweep: glibc doesn't know them, and they share the sweeper's TLS and blocked signals. */
#ifndef OSCAR_SWEEP_WORKERS_H
#define OSCAR_SWEEP_WORKERS_H

#include "base/common.h"

/* Scans readable memory: now, or for a long range during the next workers_run. */
void workers_scan(uintptr_t start, uintptr_t end);

/* Calls job(0) to job(count - 1) in any order, and scans the ranges that were put off. `bytes` is
 * roughly how much memory the jobs cover. */
void workers_run(void (*job)(size_t), size_t count, size_t bytes);

#endif
