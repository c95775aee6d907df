/* A plug-in that allocates. */
#include <stdlib.h>

void *plugin_make(size_t size) {
  char *object = malloc(size);
  if (object != NULL) {
    *object = 0; /* so that the call is no jump */
  }
  return object;
}
