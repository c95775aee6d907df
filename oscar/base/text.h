/* Owns formatting without malloc or stdio. A text that outgrows its buffer is cut short, and is
 * always NUL-terminated. No locks. */
#ifndef OSCAR_BASE_TEXT_H
#define OSCAR_BASE_TEXT_H

#include <stddef.h>
#include <stdint.h>

enum { TEXT_MAX = 768 };

/* Empty when all zero. */
struct text {
  size_t length;
  char bytes[TEXT_MAX];
};

/* Some of another's bytes. */
struct slice {
  const char *at;
  size_t length;
};

static inline struct slice slice_of(const char *string) {
  return (struct slice){string, __builtin_strlen(string)};
}

void text_add(struct text *text, const char *string);
void text_add_number(struct text *text, uint64_t number);
void text_add_address(struct text *text, uintptr_t address);

/* Appends someone else's text, with control characters spelled as \xNN. */
void text_add_escaped(struct text *text, const char *string, size_t length);

#endif
