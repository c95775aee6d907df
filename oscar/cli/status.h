/* The subcommand `oscar status`. */
#ifndef OSCAR_CLI_STATUS_H
#define OSCAR_CLI_STATUS_H

/* argv[0] is "status". */
_Noreturn void status_main(int argc, char **argv);

#endif
