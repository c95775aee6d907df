/* The subcommand `oscar doctor`. */
#ifndef OSCAR_CLI_DOCTOR_H
#define OSCAR_CLI_DOCTOR_H

/* argv[0] is "doctor". */
_Noreturn void doctor_main(int argc, char **argv);

#endif
