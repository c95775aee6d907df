/* Finds all memory outside Oscar's heap in which the program could keep a pointer. Stopped threads
 * have their registers on their stacks or in their TLS, so those are found with the rest. */
#ifndef OSCAR_SWEEP_ROOTS_H
#define OSCAR_SWEEP_ROOTS_H

/* Call before the program can have moved its break. */
void roots_start(void);

/* With the world stopped, between foreign_begin and foreign_end. */
void roots_scan(void);

#endif
