/* Owns the changes to the environment that make the loader pick Oscar. */
#ifndef OSCAR_CLI_ENVIRONMENT_H
#define OSCAR_CLI_ENVIRONMENT_H

void environment_set(const char *name, const char *value);

/* Puts liboscar.so first in LD_PRELOAD. */
void environment_preload(void);

/* Puts the patched glibc's folder first in LD_LIBRARY_PATH. */
void environment_use_libc(void);

#endif
