/* Reads the options at start-up, with the files that they name. */
#ifndef OSCAR_HEAP_SETTINGS_H
#define OSCAR_HEAP_SETTINGS_H

/* Fills oscar_options, or ends the process with a message that names what is wrong. */
void settings_read(void);

/* Ends it the same way, for an option that can't be met. */
_Noreturn void settings_refuse(const char *reason);

#endif
