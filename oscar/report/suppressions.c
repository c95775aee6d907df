#include "report/suppressions.h"

#include <link.h>
#include <string.h>

#include "base/file.h"
#include "base/lock.h"
#include "base/rules.h"
#include "report/functions.h"

enum verdict { UNJUDGED, PROTECTED, SUPPRESSED };

static struct slice rules;
static struct slice files[MODULES_MAX];

void suppressions_set(struct slice file) {
  rules = file;
}

static struct slice file_of(size_t number) {
  if (!files[number].length) files[number] = functions_open(module_numbered(number));
  return files[number];
}

void suppressions_start(void) {
  for (const struct link_map *map = _r_debug.r_map; rules.length && map; map = map->l_next) {
    size_t number = module_remember((uintptr_t)map->l_ld);
    if (number) file_of(number);
  }
}

static bool judge(uintptr_t address) {
  size_t number = module_remember(address), cursor = 0;
  if (!number) return false;
  const struct module *module = module_numbered(number);
  struct slice file = file_of(number), name = {0};
  /* The executable may have been started by a link, and a report in a chroot knows only that. */
  if (!*module->path && rules_match(rules, module_started_path(), name)) return true;
  do {
    if (rules_match(rules, module_path(module), name)) return true;
  } while (functions_next_name(file, address - module->bias, &cursor, &name));
  return false;
}

bool suppressions_match(uintptr_t site) {
  if (!rules.length) return false;
  trace_id id = history_site(site);
  enum verdict verdict = id ? history_trace(id)->verdict : UNJUDGED;
  if (verdict == UNJUDGED) {
    lock(LOCK_HISTORY);
    verdict = judge(site - 1) ? SUPPRESSED : PROTECTED;
    unlock(LOCK_HISTORY);
    if (id) history_trace(id)->verdict = (uint8_t)verdict;
  }
  return verdict == SUPPRESSED;
}

/* A byte that a line of the file can't hold becomes a wildcard, and so does a very long tail. */
static void add_pattern(struct text *line, struct slice name) {
  enum { PATTERN_MAX = 400 };
  for (size_t i = 0; i < min_size(name.length, PATTERN_MAX); i++) {
    bool plain = name.at[i] > ' ' && name.at[i] < 0x7f && !strchr("\\#:(<@,\"'", name.at[i]);
    text_add_escaped(line, plain ? &name.at[i] : "?", 1);
  }
  if (name.length > PATTERN_MAX) text_add(line, "*");
}

void suppressions_suggest(trace_id allocation, struct text *line) {
  if (!allocation) return;
  struct frame frame = history_trace(allocation)->frames[0];
  const struct module *module = module_numbered(frame.module);
  if (!module) return;
  struct slice file = functions_open(module), name;
  bool named = functions_next_name(file, frame.offset, &(size_t){0}, &name);
  const char *path = module_path(module), *slash = strrchr(path, '/');
  text_add(line, named ? "function:" : "module:");
  add_pattern(line, named ? rules_stem(name) : slice_of(slash ? slash + 1 : path));
  file_release(file);
}
