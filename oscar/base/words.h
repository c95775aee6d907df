/* Reads what people type, in options and in files: words, patterns and lines. Allocates nothing. */
#ifndef OSCAR_BASE_WORDS_H
#define OSCAR_BASE_WORDS_H

#include <stdbool.h>

#include "base/text.h"

/* Drops blanks from both ends, but for a last one after a backslash. */
struct slice words_trim(struct slice words);

/* Ignores case, and takes a dash for an underscore. */
bool words_equal(struct slice a, struct slice b);

/* Appends it in quotes, escaped and cut short. */
void words_quote(struct text *error, struct slice words);

/* In a pattern, * stands for any text and ? for any byte. */
bool words_match(struct slice pattern, struct slice name);

/* Matches the whole path if the pattern has a slash, and otherwise its last part. */
bool words_match_path(struct slice pattern, const char *path);

struct lines {
  struct slice rest;
  size_t number; /* of the last line that was read */
};

/* Steps to the next line that has more than blanks and a comment, which starts with # at the start
 * of a word. Takes any kind of line end, and a byte-order mark. */
bool words_next_line(struct lines *lines, struct slice *line);

/* Appends "line N: ". */
void words_blame_line(struct text *error, const struct lines *lines);

#endif
