#include "base/text.h"

static const char digits[] = "0123456789abcdef";

static void add_char(struct text *text, char c) {
  if (text->length + 1 >= TEXT_MAX) return;
  text->bytes[text->length++] = c;
  text->bytes[text->length] = '\0';
}

static void add_digits(struct text *text, uint64_t number, unsigned base) {
  char reversed[20];
  size_t count = 0;
  do {
    reversed[count++] = digits[number % base];
    number /= base;
  } while (number);
  while (count) add_char(text, reversed[--count]);
}

void text_add(struct text *text, const char *string) {
  while (*string) add_char(text, *string++);
}

void text_add_number(struct text *text, uint64_t number) {
  add_digits(text, number, 10);
}

void text_add_address(struct text *text, uintptr_t address) {
  text_add(text, "0x");
  add_digits(text, address, 16);
}

void text_add_escaped(struct text *text, const char *string, size_t length) {
  for (size_t i = 0; i < length; i++) {
    unsigned char c = (unsigned char)string[i];
    if (c >= ' ' && c != 0x7f) {
      add_char(text, string[i]);
    } else {
      text_add(text, "\\x");
      add_char(text, digits[c / 16]);
      add_char(text, digits[c % 16]);
    }
  }
}
