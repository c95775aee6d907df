/* Native code with a planted bug, for Java, node and Go to call. */
#include <stdlib.h>

int native_work(int buggy) {
  volatile int *answer = malloc(20); /* allocation */
  *answer = 42;
  if (buggy) free((void *)answer); /* free */
  const int result = *answer;      /* use */
  if (!buggy) free((void *)answer);
  return result;
}

/* Neither JNI nor Node-API needs a header for an entry point that makes no call back. */
int Java_Faults_work(void *environment, void *class, int buggy) {
  (void)environment, (void)class;
  return native_work(buggy);
}

void *napi_register_module_v1(void *environment, void *exports) {
  (void)environment;
  return native_work(getenv("BUGGY") != NULL) == 42 ? exports : NULL;
}
