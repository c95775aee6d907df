/* Decides which view a lane allocates from next, and which slab that view shows. The arena is
 * locked. */
#ifndef OSCAR_HEAP_LANE_H
#define OSCAR_HEAP_LANE_H

#include "heap/arena.h"

/* Makes a view current in which `room` bytes are likely to fit. Returns 0 or -errno. */
MUST_USE long lane_advance(struct arena *arena, struct lane *lane, size_t room, size_t alignment);

/* Enters a new view in the arena's books. */
void lane_adopt(struct lane *lane, struct arena *arena, struct view *view,
                struct shared_slab *slab);

/* A view of `slab` is gone. */
void lane_forget_view(struct lane *lane, struct shared_slab *slab);

/* Ends the use of the current view. */
void lane_close(struct lane *lane);

#endif
