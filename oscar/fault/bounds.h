/* Owns the lookup from any pointer to its object's bounds, and the verdict on an access, for code
 * from `oscar cc`. A lookup takes constant time and no lock, and works in a signal handler.
 *
 * The *base* of an access is the pointer that its address was derived from. */
#ifndef OSCAR_FAULT_BOUNDS_H
#define OSCAR_FAULT_BOUNDS_H

#include "fault/bounds_abi.h"
#include "report/report.h"

/* Turns the module's checks on, except with mode=off. */
void bounds_attach(struct bounds_module *module);

/* See fault/bounds_abi.h. 0 for an address in the heap but in no object. */
int64_t bounds_reach(uintptr_t address);

/* The same, which also tells the module how far the table has grown. */
int64_t bounds_reach_for(struct bounds_module *module, uintptr_t address);

/* The start of the object that `base` points into, or else `base`. */
uintptr_t bounds_origin(uintptr_t base);

/* Aborts with a report unless the bytes lie in the base's object. With ACCESS_NONE and no bytes,
 * `address` is a pointer that is leaving its function. */
void bounds_check(uintptr_t base, uintptr_t address, size_t bytes, enum access access);

/* The same for reading an integer of 2, 4 or 8 bytes. An aligned one need only start inside. */
void bounds_check_word(uintptr_t base, uintptr_t address, size_t bytes);

#endif
