#include "base/config.h"

#include <string.h>

#include "base/words.h"

/* A path that a line has just set starts from the file's folder, not the program's. */
static bool anchor(char path[OPTION_PATH_MAX], const char *file) {
  const char *slash = strrchr(file, '/');
  if (!*path || *path == '/' || !slash) return true;
  size_t folder = (size_t)(slash + 1 - file), length = strlen(path) + 1;
  if (folder + length > OPTION_PATH_MAX) return false;
  memmove(path + folder, path, length);
  memcpy(path, file, folder);
  return true;
}

static const char *apply_line(struct options *options, struct slice line, const char *file,
                              struct text *reason) {
  if (memchr(line.at, '\0', line.length)) return "this is not UTF-8 text";
  const struct option_spec *spec = options_apply(options, line, reason);
  if (!spec) return reason->bytes;
  if (spec->offset == offsetof(struct options, config)) return "one file can't name another";
  if (spec->type != OPTION_PATH || anchor((char *)options + spec->offset, file)) return NULL;
  return "the path is too long";
}

static const char *read_heading(struct slice line, const char *const program[2], bool *applies) {
  if (line.length < 2 || line.at[line.length - 1] != ']') return "a section's line must end in ]";
  struct slice pattern = words_trim((struct slice){line.at + 1, line.length - 2});
  *applies = words_match_path(pattern, program[0]) || words_match_path(pattern, program[1]);
  return pattern.length ? NULL : "a section must name a program";
}

bool config_parse(struct options *options, struct slice file, const char *path, const char *list,
                  const char *const program[2], struct text *error) {
  static struct options others; /* checked, and then dropped */
  struct lines lines = {file, 0};
  bool applies = true, in_sections = false;
  options_parse(options, NULL, error);
  for (struct slice line; words_next_line(&lines, &line);) {
    struct text reason = {0};
    bool is_heading = *line.at == '[';
    if (is_heading && !in_sections && !options_apply_list(options, list, error)) return false;
    in_sections |= is_heading;
    const char *fault = is_heading ? read_heading(line, program, &applies)
                                   : apply_line(applies ? options : &others, line, path, &reason);
    if (fault) {
      words_blame_line(error, &lines);
      text_add(error, fault);
      return false;
    }
  }
  return in_sections || options_apply_list(options, list, error);
}
