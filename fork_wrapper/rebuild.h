/* Gives a fork child its shadows again. The kernel leaves slabs and their views out of the child,
 * so that one which Oscar did not see can't write to its parent's heap. */
#ifndef OSCAR_FORK_WRAPPER_REBUILD_H
#define OSCAR_FORK_WRAPPER_REBUILD_H

#include "snapshot.h"

/* In the parent: tries what the child will need on the snapshot's spare pages, since only the
 * parent can make fork fail. False if the child could not be rebuilt. */
MUST_USE bool rebuild_prepare(struct snapshot *snapshot);

/* In the child, before anything touches the heap. The thread's stack and TLS may lie there, so this
 * runs on Oscar's own stack and uses no TLS until the views are back. */
void rebuild(const struct snapshot *snapshot);

#endif
