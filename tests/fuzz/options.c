/* The parser of OSCAR_OPTIONS. */
#include "valid_options.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static struct options options;
  char *list = strndup((const char *)data, size);
  REQUIRE(list);
  struct text error = {0};
  if (options_parse(&options, list, &error)) {
    REQUIRE(!error.length);
    require_valid(&options);
  } else {
    require_message(&error);
  }
  free(list);
  return 0;
}
