#include "reports/victim.h"

#include <stdlib.h>

NOINLINE void *make(UNUSED void *unused) {
  char *object = malloc(48); /* make */
  CHECK(object != NULL);
  for (int i = 0; i < 48; i++) object[i] = (char)i;
  return object;
}

NOINLINE void *drop(void *object) {
  free(object); /* drop */
  return object;
}

void *touch(void *object) {
  ((volatile char *)object)[8] = 1; /* touch */
  return object;
}

void *stale(void) {
  return drop(make(NULL));
}
