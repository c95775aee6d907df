#include "shadow/lone.h"

#include "base/meta.h"
#include "base/os.h"
#include "shadow/mark.h"
#include "shadow/quota.h"

struct lone *lone_create(uintptr_t canonical, size_t size, long *error) {
  struct lone *lone = meta_alloc(sizeof *lone);
  *error = -ENOMEM;
  if (!lone) return NULL;
  lone->region.kind = REGION_LONE;
  lone->canonical = canonical;
  lone->size = size;
  struct source source = {align_down(canonical, PAGE), 0, lone_bytes(lone)};
  *error = quota_check(source.bytes);
  /* With room to spare, it merges with no neighbour. */
  if (!*error) *error = mark_claim(&lone->region, source.bytes + 1, CHUNK, source);
  if (*error) {
    meta_free(lone);
    return NULL;
  }
  quota_count(1, (long)source.bytes);
  return lone;
}

void lone_destroy(struct lone *lone) {
  os_unmap(lone->region.start, lone_bytes(lone));
  quota_count(-1, -(long)lone_bytes(lone));
  mark_retire(&lone->region);
}

struct object lone_describe(const struct lone *lone, uintptr_t address) {
  if (address - lone->region.start >= lone_bytes(lone)) return (struct object){0};
  return (struct object){lone->region.retired ? OBJECT_FREED : OBJECT_LIVE, true,
                         lone_address(lone), lone->size, true};
}
