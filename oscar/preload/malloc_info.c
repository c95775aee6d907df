/* glibc's calls for tuning and inspecting the heap. Sizes are of real memory, without aliases. */

#include <malloc.h>
#include <pthread.h>
#include <stdio.h>

#include "heap/heap.h"
#include "preload/route.h"

EXPORT struct mallinfo2 mallinfo2(void) {
  struct oscar_stats stats = heap_stats();
  return (struct mallinfo2){.arena = stats.heap_bytes,
                            .uordblks = stats.live_bytes,
                            .fordblks = stats.heap_bytes - stats.live_bytes};
}

EXPORT struct mallinfo mallinfo(void) {
  struct oscar_stats stats = heap_stats();
  return (struct mallinfo){.arena = (int)stats.heap_bytes,
                           .uordblks = (int)stats.live_bytes,
                           .fordblks = (int)(stats.heap_bytes - stats.live_bytes)};
}

EXPORT int malloc_trim(size_t pad) {
  (void)pad;
  return heap_trim();
}

/* The settings tune parts of glibc's allocator that Oscar doesn't have. This accepts and refuses
 * the same values. */
EXPORT int mallopt(int parameter, int value) {
  if (parameter == M_MXFAST) return value >= 0 && (size_t)value <= 80 * sizeof(size_t) / 4;
  if (parameter == M_MMAP_THRESHOLD) return value >= 0 && (size_t)value <= 32 * MIB;
  return 1;
}

EXPORT void malloc_stats(void) {
  struct oscar_stats stats = heap_stats();
  int saved_errno = errno, cancel_state;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  if (fprintf(stderr, "Total (incl. mmap):\nsystem bytes     = %10lu\nin use bytes     = %10lu\n",
              stats.heap_bytes, stats.live_bytes) < 0) {
    errno = saved_errno;
  }
  pthread_setcancelstate(cancel_state, NULL);
}

EXPORT int malloc_info(int options, FILE *stream) {
  if (options) return EINVAL;
  struct oscar_stats stats = heap_stats();
  int written = fprintf(stream,
                        "<malloc version=\"1\">\n<total type=\"rest\" count=\"0\" size=\"%lu\"/>\n"
                        "<system type=\"current\" size=\"%lu\"/>\n</malloc>\n",
                        stats.heap_bytes - stats.live_bytes, stats.heap_bytes);
  return written < 0 ? -1 : 0;
}

ALIAS(__libc_mallinfo, mallinfo);
ALIAS(__libc_mallopt, mallopt);
