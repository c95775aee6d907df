/* Works out what a command will run, as execvp and the kernel do. */
#ifndef OSCAR_CLI_PROGRAM_H
#define OSCAR_CLI_PROGRAM_H

/* The file that `name` stands for, by PATH if it has no slash, as a new string. If there is none
 * that can be executed, ends the process with status 126 or 127. */
char *program_find(const char *name);

/* The executable whose process will run the file at `path`: itself, or the interpreter at the end
 * of its #! lines. A new string. Ends the process likewise if an interpreter is missing. */
char *program_executable(const char *path);

/* Ends the process with the message and the status for errno after a failed exec of `name`. */
_Noreturn void program_fail(const char *name);

#endif
