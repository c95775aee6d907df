/* Uses symbols that only programs linked against an old glibc can name. Ends by reading an object
 * that it gave to cfree. */
#include <stdlib.h>

void cfree(void *object);
extern void *(*volatile __malloc_hook)(size_t, const void *);
__asm__(".symver cfree, cfree@GLIBC_2.2.5");
__asm__(".symver __malloc_hook, __malloc_hook@GLIBC_2.2.5");

int main(void) {
  __malloc_hook = NULL;
  char *object = calloc(1, 48);
  cfree(object);
  return *(volatile char *)object;
}
