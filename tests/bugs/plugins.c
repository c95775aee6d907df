/* A plug-in, with PLUGIN_ITSELF defined, and its host. */
#include <dlfcn.h>
#include <stdlib.h>

#include "bug.h"

/* unloaded_plugin: use-after-free, read, 72 bytes */
#ifdef PLUGIN_ITSELF

static long *counters;

const long *plugin_counters(void) {
  return counters = calloc(9, sizeof *counters); /* allocation */
}

__attribute__((destructor)) static void unload(void) {
  free(counters); /* free */
  counters = NULL;
}

#else

PROGRAM(unloaded_plugin) {
  void *plugin = dlopen(PLUGIN, RTLD_NOW);
  require(plugin != NULL);
  const long *counters = ((const long *(*)(void))dlsym(plugin, "plugin_counters"))();
  long last = FIXED ? counters[8] : 0;
  require(dlclose(plugin) == 0);
  /* Another library is likely to take its addresses. */
  require(dlopen("libanl.so.1", RTLD_NOW) != NULL);
  print_number(FIXED ? last : counters[8]); /* use */
}

#endif
