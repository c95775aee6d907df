/* Knows the switches that make libraries and interpreters take each object from malloc, where
 * Oscar can see it, rather than from a pool of their own. */
#ifndef OSCAR_CLI_POOLS_H
#define OSCAR_CLI_POOLS_H

/* Sets those that the user has not set. */
void pools_turn_off(void);

#endif
