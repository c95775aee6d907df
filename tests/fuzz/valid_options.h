/* What must hold of any options that a parser accepts. */
#ifndef OSCAR_TESTS_FUZZ_VALID_OPTIONS_H
#define OSCAR_TESTS_FUZZ_VALID_OPTIONS_H

#include "base/options.h"
#include "fuzz.h"

static inline void require_valid(const struct options *options) {
  for (size_t i = 0; i < option_spec_count; i++) {
    const struct option_spec *spec = &option_specs[i];
    const void *field = (const char *)options + spec->offset;
    const uint64_t *number = field;
    if (spec->type == OPTION_PATH) REQUIRE(memchr(field, '\0', OPTION_PATH_MAX));
    if (spec->type == OPTION_FLAG) REQUIRE(*number <= 1);
    if (spec->type == OPTION_CHOICE) {
      struct text word = {0};
      options_describe_choice(&word, spec->name, *number);
      REQUIRE(word.length);
    }
  }
  REQUIRE(options->sweep_threads >= 1 && options->sweep_threads <= 64);
  REQUIRE(options->batch_bytes >= 1 && options->batch_bytes <= 1 << 30);
}

#endif
