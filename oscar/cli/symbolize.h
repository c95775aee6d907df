/* The subcommand `oscar symbolize`. */
#ifndef OSCAR_CLI_SYMBOLIZE_H
#define OSCAR_CLI_SYMBOLIZE_H

/* argv[0] is "symbolize". */
_Noreturn void symbolize_main(int argc, char **argv);

#endif
