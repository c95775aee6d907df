#include "cli/reports/escape.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* The length of the UTF-8 character at `text`, or 0. mbrtowc would depend on the locale. */
static size_t character_at(const char *text, unsigned *code) {
  static const unsigned lowest[] = {0, 0, 0x80, 0x800, 0x10000};
  const unsigned char *bytes = (const unsigned char *)text;
  *code = *bytes;
  if (*code < 0x80) return 1;
  if (*code < 0xc0 || *code > 0xf4) return 0;
  size_t length = 2 + (*code >= 0xe0) + (*code >= 0xf0);
  *code &= 0x7fU >> length;
  for (size_t i = 1; i < length; i++) {
    if ((bytes[i] & 0xc0) != 0x80) return 0;
    *code = *code << 6 | (bytes[i] & 0x3f);
  }
  bool surrogate = *code >= 0xd800 && *code <= 0xdfff;
  return *code < lowest[length] || *code > 0x10ffff || surrogate ? 0 : length;
}

/* With Unicode's line separators, and its controls that reorder text. */
static bool is_control(unsigned code) {
  return code < ' ' || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

static bool at_separator(const char *text, const char *const *separators) {
  for (; separators && *separators; separators++) {
    /* What follows the name may complete a separator. */
    size_t length = strlen(*separators), rest = strnlen(text, length);
    if (!strncmp(text, *separators, rest) && (rest == length || (*separators)[rest] == ' ')) {
      return true;
    }
  }
  return false;
}

void escape_text(FILE *out, const char *name, const char *const *separators) {
  while (*name) {
    unsigned code;
    size_t length = character_at(name, &code);
    if (!length || is_control(code) || code == '\\' || at_separator(name, separators)) {
      fprintf(out, "\\x%02x", (unsigned char)*name++);
    } else {
      fwrite(name, 1, length, out);
      name += length;
    }
  }
}

void escape_json(FILE *out, const char *json) {
  while (*json) {
    unsigned code;
    size_t length = character_at(json, &code);
    if (is_control(length ? code : (unsigned char)*json)) {
      fprintf(out, "\\u%04x", length ? code : (unsigned char)*json);
    } else if (!length) {
      fputc(0xc0 | (unsigned char)*json >> 6, out);
      fputc(0x80 | (*json & 0x3f), out);
    } else {
      fwrite(json, 1, length, out);
    }
    json += length ? length : 1;
  }
}

char *escape_undo_latin1(char *text) {
  char *end = text;
  for (const char *at = text; *at; end++) {
    unsigned code;
    bool narrow = character_at(at, &code) == 2 && code <= 0xff;
    *end = (char)(narrow ? (int)code : *at);
    at += 1 + narrow;
  }
  *end = '\0';
  return text;
}

char *escape_undo(char *text) {
  char *end = text;
  for (const char *at = text; *at; end++) {
    bool spelled = at[0] == '\\' && at[1] == 'x' && isxdigit(at[2]) && isxdigit(at[3]);
    long byte = spelled ? strtol((char[]){at[2], at[3], '\0'}, NULL, 16) : 0;
    *end = (char)(byte ? byte : *at);
    at += byte ? strlen("\\xNN") : 1;
  }
  *end = '\0';
  return text;
}
