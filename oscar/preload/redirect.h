/* Sends every call of one of libc's functions elsewhere, also libc's own calls, which no interposer
 * sees. No other thread may be entering the function. */
#ifndef OSCAR_PRELOAD_REDIRECT_H
#define OSCAR_PRELOAD_REDIRECT_H

#include "base/common.h"

/* The old function can't be called afterwards. False if the system allows no way to change code. */
MUST_USE bool redirect(const char *name, uintptr_t target);

#endif
