/* Owns the copy of the shared heap that a fork child gets: one mapping, with the canonical area
 * and then each pool, and data only in the pages that are in use. The world is stopped. */
#ifndef OSCAR_FORK_WRAPPER_SNAPSHOT_H
#define OSCAR_FORK_WRAPPER_SNAPSHOT_H

#include "base/common.h"

struct snapshot {
  uintptr_t start;
  size_t bytes; /* of slabs and pools; the spare pages for rebuild_prepare follow */
  bool guards;  /* the child will be able to install guards */
  bool module;  /* or to have the kernel module make its views */
};

enum { SNAPSHOT_SPARE_PAGES = 2 };

/* False if the memory can't be had. */
MUST_USE bool snapshot_take(struct snapshot *snapshot);

/* In the parent. */
void snapshot_drop(const struct snapshot *snapshot);

#endif
