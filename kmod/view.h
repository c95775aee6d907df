/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Owns views: mappings of a shmem file with a bit for each page that makes its
 * fault handler refuse.
 *
 * Like a System V attachment, a view is a file of its own that shares the shmem
 * inode. So reclaim, migration, hole punching, futexes and pinning treat its
 * pages as any others, and the module holds none. Only its mappings refer to
 * that file, so the last unmap frees the view, however the process ends.
 *
 * Bits change under the mmap write lock, and faults hold the read lock.
 * These calls act on current->mm, and their ranges are whole pages.
 */
#ifndef OSCAR_VIEW_H
#define OSCAR_VIEW_H

#include "oscar_uapi.h"

int oscar_view_map(unsigned long source, unsigned long address, unsigned long length);

/* Revokes or restores. */
int oscar_views_set(const struct oscar_range *ranges, unsigned int count, bool revoked);

#endif
