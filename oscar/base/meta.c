#include "base/meta.h"

#include <string.h>

#include "base/layout.h"
#include "base/list.h"
#include "base/lock.h"
#include "base/os.h"

#define BLOCK (64 * KIB)
enum { SIZE_CLASSES = 64, EXACT_LINES = 16 };

struct block {
  _Alignas(CACHE_LINE) struct link link;
  void **freed;
  uint32_t size_class, size, used, carved;
  bool zeroed; /* past `carved` */
};

static struct list with_room[SIZE_CLASSES], empty;
static size_t blocks_made;

/* One class per line at first, then eight per doubling. */
static unsigned class_of(size_t bytes, size_t *rounded) {
  size_t last_line = (bytes - 1) / CACHE_LINE;
  unsigned shift = last_line < EXACT_LINES ? 0 : floor_log2(last_line) - 3;
  *rounded = min_size((((last_line >> shift) + 1) << shift) * CACHE_LINE, META_MAX);
  return shift * 8 + (unsigned)(last_line >> shift);
}

static struct block *new_block(unsigned size_class, size_t size) {
  struct block *block = LIST_FIRST(&empty, struct block, link);
  bool zeroed = !block;
  if (block) {
    list_remove(&block->link);
  } else {
    if (!area_grow(AREA_META, (blocks_made + 1) * BLOCK)) return NULL;
    block = (struct block *)(areas[AREA_META].start + blocks_made++ * BLOCK);
  }
  *block = (struct block){
      .size_class = size_class, .size = (uint32_t)size, .carved = sizeof *block, .zeroed = zeroed};
  list_push(&with_room[size_class], &block->link);
  return block;
}

void *meta_alloc(size_t bytes) {
  size_t size;
  unsigned size_class = class_of(bytes, &size);
  lock(LOCK_META);
  struct block *block = LIST_FIRST(&with_room[size_class], struct block, link);
  if (!block) block = new_block(size_class, size);
  void **record = block ? block->freed : NULL;
  bool dirty = record || (block && !block->zeroed);
  if (record) {
    block->freed = *record;
  } else if (block) {
    record = (void **)((char *)block + block->carved);
    block->carved += size;
  }
  if (block) {
    block->used++;
    if (!block->freed && block->carved + size > BLOCK) list_remove(&block->link);
  }
  unlock(LOCK_META);
  return dirty ? memset(record, 0, bytes) : record;
}

size_t meta_size(const void *record) {
  return ((const struct block *)align_down((uintptr_t)record, BLOCK))->size;
}

void meta_free(void *record) {
  struct block *block = (struct block *)align_down((uintptr_t)record, BLOCK);
  lock(LOCK_META);
  *(void **)record = block->freed;
  block->freed = record;
  struct list *list = &with_room[block->size_class];
  if (!is_linked(&block->link)) list_push(list, &block->link);
  bool last_of_its_size = list->first == &block->link && !block->link.next;
  if (--block->used == 0 && !last_of_its_size) {
    list_remove(&block->link);
    os_advise((uintptr_t)block + PAGE, BLOCK - PAGE, MADV_DONTNEED);
    list_push(&empty, &block->link);
  }
  unlock(LOCK_META);
}
