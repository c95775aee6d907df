#include "base/words.h"

#include <string.h>

enum { QUOTE_MAX = 80 };

static bool is_blank(char c) {
  return c == ' ' || c == '\t' || c == '\r';
}

static bool ends_in_escape(struct slice s) {
  size_t backslashes = 0;
  while (backslashes + 1 < s.length && s.at[s.length - 2 - backslashes] == '\\') backslashes++;
  return backslashes % 2;
}

struct slice words_trim(struct slice s) {
  while (s.length && is_blank(*s.at)) s.at++, s.length--;
  while (s.length && is_blank(s.at[s.length - 1]) && !ends_in_escape(s)) s.length--;
  return s;
}

/* The locale is not set up when malloc first runs, so this stands in for tolower. */
static int fold(char c) {
  if (c == '-') return '_';
  return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool words_equal(struct slice a, struct slice b) {
  if (a.length != b.length) return false;
  for (size_t i = 0; i < a.length; i++) {
    if (fold(a.at[i]) != fold(b.at[i])) return false;
  }
  return true;
}

void words_quote(struct text *error, struct slice s) {
  text_add(error, "'");
  text_add_escaped(error, s.at, s.length < QUOTE_MAX ? s.length : QUOTE_MAX);
  text_add(error, s.length > QUOTE_MAX ? "...'" : "'");
}

/* After a mismatch, only the last star takes one more character. */
bool words_match(struct slice pattern, struct slice name) {
  size_t p = 0, n = 0, after_star = 0, star_end = 0;
  while (n < name.length) {
    if (p < pattern.length && pattern.at[p] == '*') {
      after_star = ++p;
      star_end = n;
    } else if (p < pattern.length && (pattern.at[p] == '?' || pattern.at[p] == name.at[n])) {
      p++, n++;
    } else if (after_star) {
      p = after_star;
      n = ++star_end;
    } else {
      return false;
    }
  }
  while (p < pattern.length && pattern.at[p] == '*') p++;
  return p == pattern.length;
}

bool words_match_path(struct slice pattern, const char *path) {
  const char *slash = strrchr(path, '/');
  bool whole = !slash || memchr(pattern.at, '/', pattern.length);
  return words_match(pattern, slice_of(whole ? path : slash + 1));
}

bool words_next_line(struct lines *lines, struct slice *line) {
  static const char byte_order_mark[] = "\xef\xbb\xbf";
  struct slice *rest = &lines->rest;
  if (!lines->number && rest->length >= 3 && memcmp(rest->at, byte_order_mark, 3) == 0) {
    rest->at += 3, rest->length -= 3;
  }
  while (rest->length) {
    size_t end = 0, content = 0;
    while (end < rest->length && rest->at[end] != '\n' && rest->at[end] != '\r') end++;
    while (content < end &&
           !(rest->at[content] == '#' && (!content || is_blank(rest->at[content - 1])))) {
      content++;
    }
    *line = words_trim((struct slice){rest->at, content});
    end += end + 1 < rest->length && rest->at[end] == '\r' && rest->at[end + 1] == '\n';
    end += end < rest->length;
    rest->at += end, rest->length -= end;
    lines->number++;
    if (line->length) return true;
  }
  return false;
}

void words_blame_line(struct text *error, const struct lines *lines) {
  text_add(error, "line ");
  text_add_number(error, lines->number);
  text_add(error, ": ");
}
