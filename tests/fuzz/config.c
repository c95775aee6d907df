/* The parser of the file that the option `config` names. */
#include "base/config.h"

#include "valid_options.h"

static bool accepts(struct slice file, const char *program) {
  static struct options options;
  struct text error = {0};
  if (config_parse(&options, file, "/etc/oscar/oscar.conf", "stats=1",
                   (const char *[]){program, program}, &error)) {
    require_valid(&options);
    return true;
  }
  require_message(&error);
  REQUIRE(!strncmp(error.bytes, "line ", strlen("line ")));
  return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct slice file = {(const char *)data, size};
  /* A mistake shows at once, and not only when its section's program starts. */
  REQUIRE(accepts(file, "/usr/sbin/nginx") == accepts(file, "other"));
  return 0;
}
