#include "cli/pools.h"

#include "cli/environment.h"
#include "cli/message.h"

static const struct {
  const char *name, *value;
} switches[] = {
    {"PYTHONMALLOC", "malloc"},
    {"G_SLICE", "always-malloc"},            /* GLib before 2.76 */
    {"GLIBCXX_FORCE_NEW", "1"},              /* libstdc++'s __pool_alloc and __mt_alloc */
    {"USE_ZEND_ALLOC", "0"},                 /* PHP */
    {"ARROW_DEFAULT_MEMORY_POOL", "system"}, /* Apache Arrow */
    {"NSS_DISABLE_ARENA_FREE_LIST", "1"},    /* Mozilla's NSS */
    {"WIRESHARK_DEBUG_WMEM_OVERRIDE", "simple"},
};

void pools_turn_off(void) {
  for (size_t i = 0; i < sizeof switches / sizeof *switches; i++) {
    if (!getenv(switches[i].name)) environment_set(switches[i].name, switches[i].value);
  }
}
