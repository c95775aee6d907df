/* The heap as the exported functions see it. It starts the sweeps that are due.
 *
 * Call these outside any critical section. They keep errno. A pointer that is not the start of a
 * live object aborts the process with a report, except where noted. */
#ifndef OSCAR_HEAP_HEAP_H
#define OSCAR_HEAP_HEAP_H

#include <oscar/oscar.h>

#include "heap/grade.h"
#include "heap/start.h"
#include "heap/tier.h"
#include "report/report.h"

/* NULL if nothing can be had. */
void *heap_alloc(const struct request *request);

void heap_free(void *object, uintptr_t site);
void heap_release(void *object, struct release release);

/* Returns the object's address, or NULL with the object as it was. */
__attribute__((nonnull)) void *heap_realloc(void *object, const struct request *request);

/* Resizes the object if that needs no move. */
bool heap_resize_in_place(void *object, size_t size);

size_t heap_usable_size(const void *object);

/* For one that heap_describe found live, and that another thread may have freed since. */
size_t heap_usable_size_of(struct object object);

/* Of a live object. */
enum grade heap_grade(const void *object);

/* What a request would get. */
size_t heap_good_size(size_t size, size_t alignment);

/* For any address. Takes no lock, so a signal handler may call it. */
struct object heap_describe(uintptr_t address);

/* The program is changing the protection of this range, or giving advice for it. */
void heap_taint(uintptr_t start, uintptr_t end);

/* Returns what it can to the system. True if there was anything. */
bool heap_trim(void);

struct oscar_stats heap_stats(void);

#endif
