#include "preload/thread_start.h"

#include <locale.h>

#include "heap/isolation.h"
#include "heap/resident.h"
#include "heap/start.h"
#include "preload/redirect.h"

/* However glibc makes a thread, its first call is __ctype_init, which this replaces. Choosing the
 * thread's locale again sets the same three tables. */
static void start_thread(void) {
  isolation_set_open(false); /* it has inherited its creator's keys */
  uselocale(uselocale((locale_t)0));
  /* It needs its timer even if it never calls malloc. */
  if (resident_is_limited()) heap_enroll();
}

bool thread_start_hook(void) {
  return redirect("__ctype_init", (uintptr_t)start_thread);
}
