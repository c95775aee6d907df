/* Makes, inspects and misuses heap objects. */
#ifndef OSCAR_TESTS_SUPPORT_MEMORY_H
#define OSCAR_TESTS_SUPPORT_MEMORY_H

#include "support/subject.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Quarantine mode revokes an object of this size at once, as trap mode does any. */
#define LARGE (256 * KIB)

enum { GUARD_INSTALL = 102 }; /* MADV_GUARD_INSTALL */

/* A new object, every byte of which is `byte`. */
char *filled(size_t size, int byte);
bool holds(const void *object, size_t size, int byte);
/* The address of an object that was filled and then freed. */
char *dangling(size_t size, int byte);
/* Allocates, touches and frees `count` objects. */
void churn(size_t size, size_t count);
/* In batch mode with a small batch_count, frees enough to have all earlier frees revoked. */
void settle(void);
/* An array of `count` objects, filled according to their index. */
char **population(size_t count, size_t size);
int byte_for(size_t index);
/* Checks the contents of a population and frees it, skipping null entries. */
void retire(char **objects, size_t count, size_t size);

/* Whether the MMU lets this address be read. Needs no descriptor and no signal handler. */
bool readable(const void *address);
/* Tells the harness which address the report must name. */
void announce(const void *object);
/* These announce `object`, access it, and fail if the process is still alive. */
__attribute__((noreturn)) void die_reading(const void *object, size_t offset);
__attribute__((noreturn)) void die_writing(void *object, size_t offset);
/* Checks the promise that holds in every mode and fallback: a freed object is either revoked or
 * still has its own bytes, and later objects never overlap it. */
void check_protected(size_t size, size_t reuses);

void *map_pages(size_t size, int protection, int flags);
/* A field of a /proc file such as "VmPTE:" in /proc/self/status, in bytes. */
size_t proc_bytes(const char *path, const char *field);
/* PSS, less that of files, plus page tables. */
size_t footprint(void);
size_t mapping_count(void);
size_t mapping_limit(void);
void set_limit(int resource, size_t value);
/* Skips the scenario on a kernel that has no guards for shared memory. */
void need_guards(void);
/* The same, unless the kernel module stands in for them. */
void need_guards_or_module(void);
/* A system call that no library sees. Returns the negated errno on failure. */
long raw_syscall(long number, long first, long second, long third, long fourth);

#ifdef __cplusplus
}
#endif

#endif
