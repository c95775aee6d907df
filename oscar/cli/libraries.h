/* Finds the libraries that an executable would load in the current environment. */
#ifndef OSCAR_CLI_LIBRARIES_H
#define OSCAR_CLI_LIBRARIES_H

/* A path may name no file, as the vDSO's does not. */
void libraries_each(const char *executable, void (*visit)(const char *path, void *context),
                    void *context);

#endif
