/* Tells what the C and C++ libraries allocate for themselves from what they hand to their caller.
 * The first kind, such as a FILE, its buffer or an exception, outlives the block without the
 * program's knowledge, so it must not be isolated. Takes no lock and allocates nothing. */
#ifndef OSCAR_PRELOAD_LIBRARY_OBJECTS_H
#define OSCAR_PRELOAD_LIBRARY_OBJECTS_H

#include "base/common.h"

/* `site` is the return address of the allocation that this thread is making. */
bool library_keeps(uintptr_t site);

#endif
