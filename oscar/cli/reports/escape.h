/* Keeps names as text. Control characters, and bytes that are not UTF-8, are spelled \xNN. */
#ifndef OSCAR_CLI_REPORTS_ESCAPE_H
#define OSCAR_CLI_REPORTS_ESCAPE_H

#include <stdio.h>

/* Also spells out backslashes, and the first byte of any of `separators`, which is NULL or a list
 * that ends in NULL. */
void escape_text(FILE *out, const char *name, const char *const *separators);

/* Copies JSON with its control characters spelled out. As in the runtime's JSON, a byte that is not
 * UTF-8 becomes the Latin-1 character, which escape_undo_latin1 reverses in place. */
void escape_json(FILE *out, const char *json);
char *escape_undo_latin1(char *text);

/* The reverse of escape_text, in place. Returns `text`. */
char *escape_undo(char *text);

#endif
