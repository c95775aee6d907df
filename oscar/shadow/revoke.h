/* Owns the back ends that revoke some pages of a view, and the choice between them.
 *
 * A guard leaves the mapping whole. Where guards are refused the pages are unmapped, which splits
 * it, within the quota. The choice is made for each view, since locking memory or entering a
 * sandbox changes the answer in a running process. */
#ifndef OSCAR_SHADOW_REVOKE_H
#define OSCAR_SHADOW_REVOKE_H

#include <sys/uio.h>

#include "shadow/view.h"

/* With the view's lock held: whether to try revoke_by_guard on it. */
bool revoke_prepare_guard(struct view *view);

/* Needs no lock, so that other threads can use the view during the call. */
MUST_USE bool revoke_by_guard(uintptr_t start, size_t bytes);

/* With the view's lock held, after guards were refused. */
enum quota_rule { WITHIN_QUOTA, PAST_QUOTA };
MUST_USE bool revoke_by_unmapping(struct view *view, size_t from, size_t to, enum quota_rule rule);

/* Steps [*from, *to) to the next run of pages that one call can revoke: it begins and ends with
 * objects in `state`, and has only dead or unused pages between. Begin with *to at 0. */
bool revoke_next_run(const struct view *view, enum shadow_state state, size_t *from, size_t *to);

/* Whether guards work, tried on a shared page that may be destroyed. */
bool revoke_can_guard(uintptr_t spare_page);

/* What the next revocation would use, for statistics. */
const char *revoke_backend_name(void);

#endif
