/* Owns the options: their table, their parser and the values in force. It needs no allocation and
 * no other part of the runtime but text.h and words.h, so the `oscar` command links it too.
 *
 * `oscar_options` is written once, at start-up, before a second thread can exist. */
#ifndef OSCAR_BASE_OPTIONS_H
#define OSCAR_BASE_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/text.h"

enum { OPTION_PATH_MAX = 1024 };

/* A CHOICE holds the position of its word in options.def. */
enum mode { MODE_TRAP, MODE_BATCH, MODE_QUARANTINE, MODE_BLOCKS, MODE_OFF };
enum backend { BACKEND_AUTO, BACKEND_UNMAP, BACKEND_MODULE };
enum history { HISTORY_SITES, HISTORY_STACKS, HISTORY_OFF };
enum report_form { REPORT_TEXT, REPORT_JSON };
enum on_error { ON_ERROR_DIE, ON_ERROR_CONTINUE };
enum requirement { REQUIRE_NONE, REQUIRE_TRAP };

enum option_type { OPTION_FLAG, OPTION_CHOICE, OPTION_NUMBER, OPTION_BYTES, OPTION_PATH };

#define OPTION_FIELD_FLAG(name) uint64_t name
#define OPTION_FIELD_CHOICE(name) uint64_t name
#define OPTION_FIELD_NUMBER(name) uint64_t name
#define OPTION_FIELD_BYTES(name) uint64_t name
#define OPTION_FIELD_PATH(name) char name[OPTION_PATH_MAX]

struct options {
#define OPTION(type, name, initial, values, help) OPTION_FIELD_##type(name);
#include "base/options.def"
#undef OPTION
};

struct option_spec {
  enum option_type type;
  size_t offset;
  const char *name, *initial, *values, *help;
};

extern const struct option_spec option_specs[];
extern const size_t option_spec_count;
extern struct options oscar_options;

/* Sets the defaults, then applies `list`: KEY=VALUE items separated by colons or line ends. A
 * backslash makes the next character literal. Case and surrounding blanks are ignored, a dash in a
 * key is an underscore, a bare flag means 1, and the last value wins. On a bad item, returns false
 * with a message in `error` that names it and what is valid. `list` may be NULL. */
bool options_parse(struct options *options, const char *list, struct text *error);

/* The same without the defaults. */
bool options_apply_list(struct options *options, const char *list, struct text *error);

/* The same for one item. Returns the option that it set, or NULL. */
const struct option_spec *options_apply(struct options *options, struct slice item,
                                        struct text *error);

/* Once all are set: adds what they imply. False, with a message, if they contradict each other. */
bool options_settle(struct options *options, struct text *error);

/* Appends the word of choice number `index` of the option called `name`. */
void options_describe_choice(struct text *out, const char *name, uint64_t index);

#endif
