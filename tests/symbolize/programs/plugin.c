#include <stdlib.h>

char *plugin_run(void) {
  char *volatile text = malloc(48); /* allocation */
  free(text);                       /* release */
  return text;                      // NOLINT(clang-analyzer-unix.Malloc)
}
