#include "report/counters.h"

#include <string.h>

#include "base/options.h"
#include "base/os.h"
#include "report/output.h"

enum { PROGRAM_NAME_MAX = 64 };

struct counters counters;

/* A copy, since servers write their titles over their arguments. */
static char program[PROGRAM_NAME_MAX];

void counters_start(const char *path) {
  const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
  for (size_t i = 0; name[i] && i + 1 < sizeof program; i++)
    program[i] = name[i] == ' ' ? '_' : name[i];
}

struct oscar_stats counters_read(void) {
#define READ(name) .name = RELAXED_LOAD(counters.name),
  return (struct oscar_stats){OSCAR_STATS(READ)};
#undef READ
}

void counters_print(const struct oscar_stats *stats, const char *route, const char *backend) {
  struct text text = {0};
  text_add(&text, "oscar: stats: pid=");
  text_add_number(&text, (uint64_t)os_pid);
  text_add(&text, " program=");
  text_add_escaped(&text, program, strlen(program));
  text_add(&text, " route=");
  text_add(&text, route);
  text_add(&text, " mode=");
  options_describe_choice(&text, "mode", oscar_options.mode);
  text_add(&text, " backend=");
  text_add(&text, backend);
  text_add(&text, " trapped=");
  uint64_t permille = stats->allocations ? stats->shadowed * 1000 / stats->allocations : 0;
  text_add_number(&text, permille / 10);
  text_add(&text, ".");
  text_add_number(&text, permille % 10);
  text_add(&text, "%");
#define PRINT(name)               \
  text_add(&text, " " #name "="); \
  text_add_number(&text, stats->name);
  OSCAR_STATS(PRINT)
#undef PRINT
  output_remark(&text);
}
