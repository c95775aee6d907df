#include "base/options.h"

#include <string.h>

#include "base/words.h"

const struct option_spec option_specs[] = {
#define OPTION(type, name, initial, values, help) \
  {OPTION_##type, offsetof(struct options, name), #name, initial, values, help},
#include "base/options.def"
#undef OPTION
};
const size_t option_spec_count = sizeof option_specs / sizeof *option_specs;

struct options oscar_options;

/* Word number `index` of a list like "a|b|c"; empty past the end. */
static struct slice word_at(const char *words, uint64_t index) {
  for (; index && *words; words++) index -= *words == '|';
  size_t length = 0;
  while (words[length] && words[length] != '|') length++;
  return (struct slice){words, length};
}

static bool parse_choice(const char *words, struct slice value, uint64_t *index) {
  for (*index = 0; word_at(words, *index).length; ++*index) {
    if (words_equal(word_at(words, *index), value)) return true;
  }
  return false;
}

static bool parse_number(struct slice value, enum option_type type, uint64_t *number) {
  size_t i = 0;
  for (*number = 0; i < value.length && value.at[i] >= '0' && value.at[i] <= '9'; i++) {
    if (__builtin_mul_overflow(*number, 10, number) ||
        __builtin_add_overflow(*number, value.at[i] - '0', number)) {
      return false;
    }
  }
  if (!i) return false;
  struct slice unit = words_trim((struct slice){value.at + i, value.length - i});
  if (!unit.length) return true;
  if (type != OPTION_BYTES) return words_equal(unit, slice_of("%"));
  uint64_t index;
  return parse_choice("k|kb|kib|m|mb|mib|g|gb|gib|t|tb|tib", unit, &index) &&
         !__builtin_mul_overflow(*number, 1024ULL << (index / 3 * 10), number);
}

static bool within(const struct option_spec *spec, uint64_t number) {
  const char *dots = spec->values;
  while (*dots != '.') dots++;
  uint64_t low, high;
  return parse_number((struct slice){spec->values, dots - spec->values}, spec->type, &low) &&
         parse_number(slice_of(dots + 2), spec->type, &high) && number >= low && number <= high;
}

static bool parse_path(struct slice value, char *path) {
  size_t length = 0;
  for (size_t i = 0; i < value.length; i++) {
    if (value.at[i] == '\\' && i + 1 < value.length) i++;
    if (length + 1 == OPTION_PATH_MAX) return false;
    path[length++] = value.at[i];
  }
  path[length] = '\0';
  return true;
}

static bool set(struct options *options, const struct option_spec *spec, struct slice value) {
  void *field = (char *)options + spec->offset;
  uint64_t *number = field;
  switch (spec->type) {
    case OPTION_FLAG:
      if (!parse_choice("0|1|no|yes|off|on|false|true", value, number)) return false;
      *number %= 2;
      return true;
    case OPTION_CHOICE:
      return parse_choice(spec->values, value, number);
    case OPTION_PATH:
      return parse_path(value, field);
    default:
      return parse_number(value, spec->type, number) && within(spec, *number);
  }
}

static const struct option_spec *find(struct slice key) {
  for (size_t i = 0; i < option_spec_count; i++) {
    if (words_equal(key, slice_of(option_specs[i].name))) return &option_specs[i];
  }
  return NULL;
}

static void explain_key(struct text *error, struct slice key) {
  text_add(error, "unknown option ");
  words_quote(error, key);
  for (size_t i = 0; i < option_spec_count; i++) {
    text_add(error, i ? ", " : "; valid options are ");
    text_add(error, option_specs[i].name);
  }
}

static void explain_value(struct text *error, const struct option_spec *spec, struct slice value) {
  text_add(error, "bad value ");
  words_quote(error, value);
  text_add(error, " for option '");
  text_add(error, spec->name);
  text_add(error, "'; valid values are ");
  if (spec->type == OPTION_PATH) {
    text_add(error, "paths shorter than ");
    text_add_number(error, OPTION_PATH_MAX);
    text_add(error, " bytes");
  } else {
    text_add(error, spec->type == OPTION_FLAG ? "0|1" : spec->values);
  }
}

const struct option_spec *options_apply(struct options *options, struct slice item,
                                        struct text *error) {
  size_t equals = 0;
  while (equals < item.length && item.at[equals] != '=') equals++;
  struct slice key = words_trim((struct slice){item.at, equals});
  const struct option_spec *spec = find(key);
  if (!spec) {
    explain_key(error, key);
    return NULL;
  }
  struct slice value = slice_of(spec->type == OPTION_FLAG ? "1" : "");
  if (equals < item.length) {
    value = words_trim((struct slice){item.at + equals + 1, item.length - equals - 1});
  }
  if (set(options, spec, value)) return spec;
  explain_value(error, spec, value);
  return NULL;
}

bool options_parse(struct options *options, const char *list, struct text *error) {
  for (size_t i = 0; i < option_spec_count; i++) {
    set(options, &option_specs[i], slice_of(option_specs[i].initial));
  }
  return options_apply_list(options, list, error);
}

bool options_apply_list(struct options *options, const char *list, struct text *error) {
  while (list && *list) {
    const char *end = list;
    while (*end && *end != ':' && *end != '\n') end += *end == '\\' && end[1] ? 2 : 1;
    struct slice item = words_trim((struct slice){list, end - list});
    if (item.length && !options_apply(options, item, error)) return false;
    list = *end ? end + 1 : end;
  }
  return true;
}

void options_describe_choice(struct text *out, const char *name, uint64_t index) {
  struct slice word = word_at(find(slice_of(name))->values, index);
  text_add_escaped(out, word.at, word.length);
}

bool options_settle(struct options *options, struct text *error) {
  if (options->debug) options->history = HISTORY_STACKS;
  bool unshadowed = options->mode == MODE_QUARANTINE || options->mode == MODE_OFF;
  if (options->require == REQUIRE_TRAP && unshadowed) {
    text_add(error, "require=trap can't be met with mode=");
    options_describe_choice(error, "mode", options->mode);
  } else if (options->zero && (*options->suppressions || options->on_error == ON_ERROR_CONTINUE)) {
    text_add(error, "zero=1 wipes the objects that ");
    text_add(error, *options->suppressions ? "suppressions" : "on_error=continue");
    text_add(error, " would keep intact");
  }
  return !error->length;
}
