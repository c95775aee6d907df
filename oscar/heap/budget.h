/* Owns trap_budget: which objects get a shadow in quarantine mode.
 *
 * Time earns credit, and shadows spend it. While credit is plentiful every object gets one. As it
 * runs low, each allocation site must wait longer between shadows, so busy sites are thinned first
 * and rare ones last. Looking at every call would itself cost a busy program too much, so a thread
 * watches its calls only for as long as a quarter of the budget pays for. */
#ifndef OSCAR_HEAP_BUDGET_H
#define OSCAR_HEAP_BUDGET_H

#include "heap/cache.h"

/* Whether the object that `site` asks for should get a shadow. Turns the thread's fast path on when
 * it has watched enough. Call it inside a critical section. */
bool budget_admits(struct cache *cache, uintptr_t site);

/* What making and revoking a shadow really took, from `began`, a time of os_now. */
void budget_charge_alloc(uint64_t began);
void budget_charge_free(uint64_t began);

#endif
