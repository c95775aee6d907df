/* `oscar cc` and `oscar c++`: clang, with the plug-in of compiler/ and linking to the runtime. */
#ifndef OSCAR_CLI_CC_H
#define OSCAR_CLI_CC_H

/* Replaces the process with clang. argv[0] is "cc" or "c++". */
_Noreturn void cc_main(int argc, char **argv);

#endif
