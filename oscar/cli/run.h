/* The subcommand `oscar run`. */
#ifndef OSCAR_CLI_RUN_H
#define OSCAR_CLI_RUN_H

/* Becomes the program that the arguments name, or exits. argv[0] is "run". */
_Noreturn void run_main(int argc, char **argv);

#endif
