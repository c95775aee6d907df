/* Owns the value of OSCAR_OPTIONS that the program will see: the inherited one, overridden by the
 * command line. Bad options end the process with a message. */
#ifndef OSCAR_CLI_OPTION_LIST_H
#define OSCAR_CLI_OPTION_LIST_H

/* Starts a list from the environment. Returns a new string. */
char *option_list_inherit(void);

/* Adds a KEY=VALUE item in which no character is special. */
void option_list_add(char **list, const char *item);

/* Sets OSCAR_OPTIONS, with the log's path made absolute, since the program may change folder. */
void option_list_export(const char *list);

/* Describes every option on stdout. */
void option_list_help(void);

#endif
