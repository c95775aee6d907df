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

static bool has_any(struct slice pattern, const char *bytes) {
  for (; *bytes; bytes++) {
    if (memchr(pattern.at, *bytes, pattern.length)) return true;
  }
  return false;
}

/* A line that would never match is refused too, as nothing else would say so. */
static const char *fault_of(struct slice line) {
  struct slice pattern;
  enum rule_kind kind = parse(line, &pattern);
  if (kind == RULE_BAD) return " is neither module:NAME nor function:NAME";
  if (*pattern.at == '"' || *pattern.at == '\'') return " must give the name without quotes";
  if (kind == RULE_FUNCTION && has_any(pattern, ":(<@, \t")) {
    return " must give the symbol's name alone, as a report's suggestion does";
  }
  return NULL;
}

bool rules_check(struct slice file, struct text *error) {
  struct lines lines = {file, 0};
  for (struct slice line; words_next_line(&lines, &line);) {
    const char *fault = fault_of(line);
    if (!fault) continue;
    words_blame_line(error, &lines);
    words_quote(error, line);
    text_add(error, fault);
    return false;
  }
  return true;
}

struct slice rules_stem(struct slice function) {
  const char *dot = function.length ? memchr(function.at, '.', function.length) : NULL;
  if (dot && dot != function.at) function.length = (size_t)(dot - function.at);
  return function;
}

bool rules_match(struct slice file, const char *path, struct slice function) {
  struct lines lines = {file, 0};
  for (struct slice line, pattern; words_next_line(&lines, &line);) {
    enum rule_kind kind = parse(line, &pattern);
    if (kind == RULE_MODULE && words_match_path(pattern, path)) return true;
    if (kind != RULE_FUNCTION || !function.length) continue;
    if (words_match(pattern, function) || words_match(pattern, rules_stem(function))) return true;
  }
  return false;
}
