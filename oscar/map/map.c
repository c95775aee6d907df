#include "map/chunks.h"
#include "map/units.h"

_Static_assert(sizeof(struct slab) == CACHE_LINE, "free should miss the cache once for a slab");

_Atomic size_t chunk_count;
_Atomic size_t units_span;
