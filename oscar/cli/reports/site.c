#include "cli/reports/site.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

#include "cli/message.h"

enum { STACKS_IN_ID = 2 };

/* Better frames to blame come later. */
enum rank { RANK_RUNTIME, RANK_SYSTEM_LIBRARY, RANK_USER };

static bool matches(const char *name, int flags, const char *const *patterns) {
  for (; name && *patterns; patterns++) {
    if (fnmatch(*patterns, name, flags) == 0) return true;
  }
  return false;
}
#define MATCHES(name, flags, ...) matches(name, flags, (const char *[]){__VA_ARGS__, NULL})

/* A template's name follows its return type, and its arguments say nothing of whose it is. */
static bool is_standard_function(const char *function) {
  if (!function) return false;
  char *name = formatted("%s", function), *end = name;
  int depth = 0;
  for (const char *at = function; *at && (depth || *at != '('); at++) {
    depth += (*at == '<') - (*at == '>');
    if (!depth) *end++ = *at;
  }
  *end = '\0';
  bool standard = MATCHES(name, 0, "_start", "__gnu_cxx::*", "* __gnu_cxx::*", "* std::*") ||
                  (MATCHES(name, 0, "std::*") && !MATCHES(name, 0, "* *::*"));
  free(name);
  return standard;
}

/* An inlined frame in text names no module, so it is judged by that of its `holder`. */
static enum rank rank_of(const json_object *frame, const json_object *holder) {
  const char *module = record_string(holder, "module"), *file = record_string(frame, "file");
  if (!module ||
      MATCHES(basename(module), 0, "libc.so*", "libm.so*", "ld-linux*", "linux-vdso*",
              "libstdc++.so*", "libc++.so*", "libc++abi.so*", "libgcc_s.so*", "liboscar.so*") ||
      MATCHES(file, 0, "/usr/include/*", "/usr/local/include/*", "/usr/lib/gcc/*", "/usr/lib/llvm*",
              "*/include/c++/*", "*/include/oscar/*") ||
      (!file && is_standard_function(record_string(frame, "function")))) {
    return RANK_RUNTIME;
  }
  return MATCHES(module, FNM_PATHNAME, "/lib*/*", "/usr/lib*/*", "/lib/*-linux-gnu/*",
                 "/usr/lib/*-linux-gnu/*") &&
                 strstr(basename(module), ".so")
             ? RANK_SYSTEM_LIBRARY
             : RANK_USER;
}

/* The innermost frame of the best rank, or NULL. */
static json_object *site_of(const json_object *stack) {
  json_object *site = NULL, *holder = NULL;
  enum rank best = RANK_RUNTIME;
  for (size_t i = record_count(stack, "frames"); i--;) {
    json_object *frame = record_item(stack, "frames", i);
    if (!record_flag(frame, "inlined")) holder = frame;
    enum rank rank = rank_of(frame, holder);
    if (rank < best) continue;
    best = rank;
    site = frame;
  }
  return site;
}

/* FNV-1a, over the string and its end. */
static void mix(uint64_t *hash, const char *string) {
  if (!string) return;
  do *hash = (*hash ^ (unsigned char)*string) * 0x100000001b3;
  while (*string++);
}

static void mix_site(uint64_t *hash, const json_object *site) {
  const char *key = record_string(site, SITE_KEY), *module = record_string(site, "module");
  if (key) {
    mix(hash, key);
  } else if (module) {
    mix(hash, basename(module));
    mix(hash, record_string(site, "offset"));
  } else {
    mix(hash, record_string(site, "function"));
    *hash += record_number(site, "line");
  }
}

void site_identify(json_object *report) {
  uint64_t hash = 0xcbf29ce484222325;
  mix(&hash, record_string(report, "kind"));
  /* An earlier pass may have known more than its text shows, so its id stands until a site gains
   * a line. */
  bool renew = !record_string(report, "bug_id");
  json_object_object_del(report, "site");
  for (size_t i = 0; i < record_count(report, "stacks"); i++) {
    const json_object *stack = record_item(report, "stacks", i);
    json_object *site = site_of(stack);
    if (site && i < STACKS_IN_ID) {
      mix_site(&hash, site);
      renew = renew || (record_string(site, SITE_KEY) && record_string(site, "file"));
    }
    if (site && !record_member(report, "site", json_type_object)) {
      record_set(report, "site", json_object_get(site));
    }
    for (size_t j = 0; j < record_count(stack, "frames"); j++) {
      json_object_object_del(record_item(stack, "frames", j), SITE_KEY);
    }
  }
  char *id = renew ? formatted("%012" PRIx64, (hash ^ hash >> 48) & 0xffffffffffff)
                   : formatted("%s", record_string(report, "bug_id"));
  /* So that it follows the site on every pass. */
  json_object_object_del(report, "bug_id");
  record_set_string(report, "bug_id", id);
  free(id);
}
