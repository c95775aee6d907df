#include "base/rules.h"

#include <string.h>

#include "base/words.h"

enum rule_kind { RULE_BAD, RULE_MODULE, RULE_FUNCTION };

static enum rule_kind parse(struct slice line, struct slice *pattern) {
  const char *colon = memchr(line.at, ':', line.length);
  if (!colon) return RULE_BAD;
  struct slice kind = words_trim((struct slice){line.at, (size_t)(colon - line.at)});
  *pattern = words_trim((struct slice){colon + 1, (size_t)(line.at + line.length - colon - 1)});
  if (!pattern->length) return RULE_BAD;
  if (words_equal(kind, slice_of("module"))) return RULE_MODULE;
  return words_equal(kind, slice_of("function")) ? RULE_FUNCTION : RULE_BAD;
}

bool rules_check(struct slice file, struct text *error) {
  struct lines lines = {file, 0};
  for (struct slice line, pattern; words_next_line(&lines, &line);) {
    enum rule_kind kind = parse(line, &pattern);
    /* Such a line would never match, and nothing else would say so. */
    bool demangled = kind == RULE_FUNCTION && (memchr(pattern.at, ':', pattern.length) ||
                                               memchr(pattern.at, '(', pattern.length));
    if (kind != RULE_BAD && !demangled) continue;
    words_blame_line(error, &lines);
    words_quote(error, line);
    text_add(error, demangled ? " must give the symbol's name, as reports and nm print it"
                              : " is neither module:NAME nor function:NAME");
    return false;
  }
  return true;
}

bool rules_match(struct slice file, const char *path, struct slice function) {
  struct lines lines = {file, 0};
  for (struct slice line, pattern; words_next_line(&lines, &line);) {
    enum rule_kind kind = parse(line, &pattern);
    if (kind == RULE_MODULE && words_match_path(pattern, path)) return true;
    if (kind == RULE_FUNCTION && function.length && words_match(pattern, function)) return true;
  }
  return false;
}
