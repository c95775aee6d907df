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

/* Takes `list`, which is one entry. Those that end in `part` are dropped, as they name the same
 * part of some copy of Oscar, and two runtimes can't share a heap. */
static void put_first(const char *variable, const char *separators, char *list, const char *part) {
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
      if (!ends_with(entry, part) && strcmp(entry, basename(LAYOUT_LIBRARY)) != 0)
        append(&list, ":", entry);
    }
    free(entries);
  }
  environment_set(variable, list);
  free(list);
}

static void search_first(const char *folder) {
  put_first("LD_LIBRARY_PATH", ":;", layout_path(folder), folder);
}

void environment_preload(void) {
  layout_require(LAYOUT_LIBRARY, "Oscar's library is missing");
  char *entry = layout_path(LAYOUT_LIBRARY);
  /* LD_PRELOAD splits at a space, but the search path does not. */
  if (strchr(entry, ' ')) {
    layout_require(LAYOUT_LIBRARY_ALONE "/liboscar.so", "Oscar's library is missing");
    search_first(LAYOUT_LIBRARY_ALONE);
    free(entry);
    entry = formatted("%s", basename(LAYOUT_LIBRARY));
  }
  put_first("LD_PRELOAD", ": ", entry, LAYOUT_LIBRARY);
}

void environment_use_libc(void) {
  search_first(LAYOUT_GLIBC);
}
