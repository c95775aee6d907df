/* Owns lone shadows: one object's alias in a mapping of its own, for what no view can serve.
 * Unmapping it is the revocation. Its owner locks it. */
#ifndef OSCAR_SHADOW_LONE_H
#define OSCAR_SHADOW_LONE_H

#include "map/chunks.h"
#include "report/report.h"

struct lone {
  struct region region;
  uintptr_t canonical; /* of the object */
  size_t size;
};

INLINE uintptr_t lone_address(const struct lone *lone) {
  return lone->region.start + lone->canonical % PAGE;
}

INLINE size_t lone_bytes(const struct lone *lone) {
  return align_up(lone->canonical % PAGE + lone->size, PAGE);
}

/* Returns NULL with -errno in *error. */
struct lone *lone_create(uintptr_t canonical, size_t size, long *error);

void lone_destroy(struct lone *lone);

/* Takes no lock. */
struct object lone_describe(const struct lone *lone, uintptr_t address);

#endif
