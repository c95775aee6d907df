/* Runs a program in gdb. Gdb starts it through a second `oscar run`, so Oscar is loaded in the
 * program alone. */
#ifndef OSCAR_CLI_GDB_H
#define OSCAR_CLI_GDB_H

/* Gdb passes the executable that it debugs as the program, which is wrong for a script. This flag
 * of `oscar run` names the one to run in its place. */
#define GDB_PROGRAM_FLAG "instead"

/* `flags` are for that second `oscar run`, as the shell should see them. */
_Noreturn void gdb_run(const char *flags, const char *executable, char **command);

#endif
