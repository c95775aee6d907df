/* Keeps SIGSEGV out of the program's signal masks, for the options that need to see every one. */
#ifndef OSCAR_PRELOAD_UNBLOCK_H
#define OSCAR_PRELOAD_UNBLOCK_H

void unblock_start(void);

#endif
