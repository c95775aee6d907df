/* The parser of suppression files, and its patterns, which must agree with fnmatch. */
#include <fnmatch.h>

#include "base/rules.h"
#include "base/words.h"
#include "fuzz.h"

static void compare_with_fnmatch(struct slice pattern, const char *name) {
  char *copy = strndup(pattern.at, pattern.length);
  REQUIRE(copy);
  if (strlen(copy) == pattern.length && !strchr(copy, '[')) {
    REQUIRE(words_match(pattern, slice_of(name)) == !fnmatch(copy, name, FNM_NOESCAPE));
  }
  free(copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct slice file = {(const char *)data, size};
  struct text error = {0};
  if (!rules_check(file, &error)) {
    require_message(&error);
  } else if (rules_match(file, "/usr/lib/libold.so.1", (struct slice){0})) {
    /* A module's rule covers each of its functions. */
    REQUIRE(rules_match(file, "/usr/lib/libold.so.1", slice_of("make_node")));
  }
  compare_with_fnmatch(file, "aab_make_node_abab");
  return 0;
}
