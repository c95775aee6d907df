/* Owns the views of each segment, and which of their pages are still on offer.
 *
 * A view can shadow each canonical page once. Views are numbered by age, and each page remembers
 * the first number that it has not used up, so that it fills the oldest views first and they stay
 * dense. LOCK_POOL is held, or the world is stopped. */
#ifndef OSCAR_POOL_VIEWS_H
#define OSCAR_POOL_VIEWS_H

#include "pool/memory.h"
#include "shadow/view.h"

/* A view in which the pages are now the caller's to hand out; or NULL. */
struct view *views_take(struct segment *segment, size_t from, size_t to);

/* Maps another view. Returns 0 or -errno. */
MUST_USE long views_add(struct segment *segment);

/* Records that the object at `page` has been revoked. */
void views_bury(struct view *view, size_t page);

/* Destroys the view if it is empty and not worth keeping. */
void views_settle(struct segment *segment, struct view *view);

void views_destroy_all(struct segment *segment);

struct view *views_at(const struct segment *segment, size_t index);

/* After a scan that marked views: with `reuse`, offers again the dead pages that nothing points to.
 */
void views_finish_sweep(struct segment *segment, bool reuse);

#endif
