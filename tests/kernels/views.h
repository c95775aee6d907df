/* The module's calls, for tests that use the device directly. They return 0 or an errno value. */
#ifndef OSCAR_TESTS_KERNELS_VIEWS_H
#define OSCAR_TESTS_KERNELS_VIEWS_H

#include "../../kmod/oscar_uapi.h"
#include "support/memory.h"

int device_call(unsigned long command, const void *argument);
int map_view(const void *source, const void *address, size_t length);
/* OSCAR_IOC_REVOKE or OSCAR_IOC_RESTORE, for one range. */
int set_range(unsigned long command, const void *address, size_t length);

char *shared_pages(size_t length);
/* An address, aligned to a huge page, that has not been used yet and has 64 MiB to itself. */
char *vacant(void);
char *new_view(const void *source, size_t length);

void write_file(const char *path, const char *text);
long read_number(const char *path);

#endif
