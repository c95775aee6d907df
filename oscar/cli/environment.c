#include "cli/environment.h"

#include <stdbool.h>
#include <string.h>

#include "cli/layout.h"
#include "cli/message.h"

void environment_set(const char *name, const char *value) {
  if (setenv(name, value, 1) != 0) FAIL("can't set %s: %m", name);
}

static bool ends_with(const char *string, const char *end) {
  size_t length = strlen(string);
  return length >= strlen(end) && !strcmp(string + length - strlen(end), end);
}

/* Entries for the same part of any copy of Oscar are dropped: two runtimes can't share a heap. */
static void put_first(const char *variable, const char *separators, const char *part) {
  char *list = layout_path(part);
  /* The loader has no way to quote a separator, or a token that it expands. */
  const char *special = strpbrk(list, separators);
  if (!special) special = strchr(list, '$');
  if (special) {
    FAIL("%s can't hold '%s', because it contains '%c'; move Oscar to a path without one", variable,
         list, *special);
  }
  const char *inherited = getenv(variable);
  if (inherited && *inherited) {
    char *entries = formatted("%s", inherited);
    for (char *rest = entries, *entry; (entry = strsep(&rest, separators));) {
      if (!ends_with(entry, part)) append(&list, ":", entry);
    }
    free(entries);
  }
  environment_set(variable, list);
  free(list);
}

void environment_preload(void) {
  layout_require(LAYOUT_LIBRARY, "Oscar's library is missing");
  put_first("LD_PRELOAD", ": ", LAYOUT_LIBRARY);
}

void environment_use_libc(void) {
  put_first("LD_LIBRARY_PATH", ":;", LAYOUT_GLIBC);
}
