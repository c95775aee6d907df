#include <stdlib.h>

#include "support/protocol.h"
#include "support/subject.h"

/* Undoes the route and keeps the options, so the next subject has only what it was linked to. */
SCENARIO(without_route) {
  CHECK(unsetenv("LD_PRELOAD") == 0 && unsetenv("LD_LIBRARY_PATH") == 0);
  CHECK_EQ(setenv(SUBJECT_ROUTE, "preload", 1), 0);
  exec_rest();
}
