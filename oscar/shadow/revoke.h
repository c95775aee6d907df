/* Owns the back ends that revoke some pages of a view, and the choice between them.
 *
 * A guard, the kernel's or the module's, leaves the mapping whole. Where guards are refused the
 * pages are unmapped, which splits it, within the quota. The choice is made for each view, since
 * locking memory, entering a sandbox or losing the device changes the answer in a running process.
 */
#ifndef OSCAR_SHADOW_REVOKE_H
#define OSCAR_SHADOW_REVOKE_H

#include "base/lock.h"
#include "shadow/view.h"

/* The view's lock is held for all of these. */

/* Revokes the held objects, in as few calls as their runs allow, and calls `bury` for each. False
 * if some are left. */
bool revoke_held(struct view *view, void (*bury)(struct view *, size_t page));

/* Revokes one live object and leaves it SHADOW_DYING. It lets go of the lock, `held`, during the
 * system call, so that other threads can use the view. */
MUST_USE bool revoke_object(struct view *view, size_t page, enum lock held);

/* Where guards are known to be refused. */
enum quota_rule { WITHIN_QUOTA, PAST_QUOTA };
MUST_USE bool revoke_by_unmapping(struct view *view, size_t from, size_t to, enum quota_rule rule);

/* Steps [*from, *to) to the next run of pages that one call can revoke: it begins and ends with
 * objects in `state`, and has only dead or unused pages between. Begin with *to at 0. */
bool revoke_next_run(const struct view *view, enum shadow_state state, size_t *from, size_t *to);

/* Maps the dead object at `page` of a shared view again, and undoes that. */
MUST_USE bool revoke_lift(struct view *view, size_t page);
void revoke_again(struct view *view, size_t page);

/* Whether guards work, tried on a shared page that may be destroyed. */
bool revoke_can_guard(uintptr_t spare_page);

/* What the next revocation would use, for statistics. */
const char *revoke_backend_name(void);

#endif
