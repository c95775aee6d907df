#include <stdlib.h>
#include <string.h>

char *make_greeting(void) {
  return memcpy(malloc(6), "hello", 6); /* greeting */
}
