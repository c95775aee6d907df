/* Keeps names as text. Control characters, and bytes that are not UTF-8, are spelled \xNN. */
#ifndef OSCAR_CLI_REPORTS_ESCAPE_H
#define OSCAR_CLI_REPORTS_ESCAPE_H

#include <stdio.h>

/* Also spells out backslashes, and the first byte of any of `separators`, which is NULL or a list
 * that ends in NULL. */
void escape_text(FILE *out, const char *name, const char *const *separators);

/* Copies JSON, with what a terminal or a strict parser would mind spelled out. */
void escape_json(FILE *out, const char *json);

/* The reverse of escape_text, in place. Returns `text`. */
char *escape_undo(char *text);

#endif
