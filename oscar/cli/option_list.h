/* Owns the value of OSCAR_OPTIONS that the program will see: the inherited one, overridden by the
 * command line. Bad options end the process with a message. */
#ifndef OSCAR_CLI_OPTION_LIST_H
#define OSCAR_CLI_OPTION_LIST_H

#include "base/options.h"

/* Starts a list from the environment. Returns a new string. */
char *option_list_inherit(void);

/* Adds a KEY=VALUE item in which no character is special. */
void option_list_add(char **list, const char *item);
void option_list_set(char **list, const char *name, const char *value);

/* Makes the list's paths absolute and checks them, adds this command as the symbolizer unless the
 * user has chosen, and sets OSCAR_OPTIONS. Returns what it says. */
struct options option_list_export(char **list);

/* Describes every option on stdout. */
void option_list_help(void);

#endif
