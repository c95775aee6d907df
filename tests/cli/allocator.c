/* Another allocator: the least that lets hello.c run. It never reuses memory. */
#include <stdlib.h>

void *calloc(size_t count, size_t size) {
  static _Alignas(16) char heap[1 << 20];
  static size_t used;
  size_t bytes = (count * size + 15) / 16 * 16;
  if (bytes > sizeof heap - used) return NULL;
  used += bytes;
  return heap + used - bytes;
}

void *malloc(size_t size) {
  return calloc(1, size);
}

void free(void *object) {
  (void)object;
}
