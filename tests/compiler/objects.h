/* What the scenarios that `oscar cc` compiles have in common. */
#ifndef OSCAR_TESTS_COMPILER_OBJECTS_H
#define OSCAR_TESTS_COMPILER_OBJECTS_H

/* An object is announced this far below its start, so that a report can name bytes before it. */
#define BIAS (1L << 24)

#include "support/memory.h"

/* The optimiser can't see what becomes of these, or where they come from. */
#define KEEP(value) __asm__ volatile("" : : "g"(value) : "memory")
#define HIDE(variable) __asm__ volatile("" : "+r"(variable))

#define SURVIVED() fail("the overflow went unnoticed", __FILE__, __LINE__)

static inline void announce_biased(const void *object) {
  announce((const void *)((uintptr_t)object - BIAS));
}

#endif
