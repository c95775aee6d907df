/* Asks the kernel which pages hold data, so that a sweep skips the rest. The descriptor is open
 * only while the world is stopped. Without it (a chroot, a changed user) mincore may do; if not,
 * nothing is skipped. */
#ifndef OSCAR_SWEEP_PAGEMAP_H
#define OSCAR_SWEEP_PAGEMAP_H

#include "base/common.h"

/* `in_memory` is true if the kernel vouches that the pages are there, whatever their protection. */
typedef void (*pagemap_visitor)(uintptr_t start, uintptr_t end, bool in_memory);

void pagemap_open(void);
void pagemap_close(void);

/* Whether pagemap_each is quick even over the whole address space. */
bool pagemap_can_search(void);

enum page_choice {
  PAGES_WRITTEN,  /* private pages that the process has written */
  PAGES_TOUCHED,  /* shared pages that it has touched through this mapping, since it last forked */
  PAGES_WITH_DATA /* shared pages that it or an ancestor may have written */
};

/* Visits at least those pages of the range. False if the kernel stopped answering. */
MUST_USE bool pagemap_each(uintptr_t start, uintptr_t end, enum page_choice choice,
                           pagemap_visitor visit);

/* Whether pagemap_each_resident can tell exactly which shared pages exist. */
bool pagemap_knows_residence(void);
void pagemap_each_resident(uintptr_t start, uintptr_t end, pagemap_visitor visit);

/* A child has no page-table entries for shared memory, though its parent filled it. */
void pagemap_after_fork(void);

#endif
