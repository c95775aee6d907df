/* Owns the count of the mappings and address space that shadows take, and keeps both to a share of
 * the process's limits, so that most of each is left to the program. No lock: threads that race may
 * each overshoot by one request. */
#ifndef OSCAR_SHADOW_QUOTA_H
#define OSCAR_SHADOW_QUOTA_H

#include "base/common.h"
#include "report/report.h"

/* Whether a new mapping with `aliased_bytes` fits. Returns 0, -EMFILE if mappings are short, or
 * -EDQUOT if address space is. */
MUST_USE long quota_check(size_t aliased_bytes);

/* Whether a mapping may be split. Some of the quota is kept back for this. */
bool quota_allows_split(void);

/* The kernel refused a split that the quota allowed. */
void quota_note_exhausted(void);

/* Whether so much is taken that objects should share mappings where they can. */
bool quota_is_tight(void);

void quota_count(long mappings, long aliased_bytes);

/* The limit that leaves a program which asks for `limit` its share, given today's shadows. */
size_t quota_pad_address_limit(size_t limit);

/* Reads the limits now, as a sandbox is about to hide them. */
void quota_read_limits(void);

/* The most mappings that the process may have. */
size_t quota_mapping_limit(void);

/* Gives and returns the notice for an error from here, from mark_claim or from the kernel;
 * -E2BIG stands for rss_limit. */
enum notice quota_explain(long error);

#endif
