#include <dlfcn.h>
#include <unistd.h>

#include "fork/second_libc/copy.h"
#include "support/subject.h"

SCENARIO(dlmopen) {
  CHECK(child_gets_a_copy(dlmopen(LM_ID_NEWLM, "libc.so.6", RTLD_NOW)));
}

/* `oscar run` refuses a static program, but one may inherit its environment. */
SCENARIO(static_dlopen) {
  execl(STATIC_HOST, STATIC_HOST, NULL);
  fail("execl", __FILE__, __LINE__);
}
