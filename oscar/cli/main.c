/* The `oscar` command: picks a subcommand. */
#include <stdio.h>
#include <string.h>

#include "cli/cc.h"
#include "cli/doctor.h"
#include "cli/message.h"
#include "cli/run.h"
#include "cli/status.h"
#include "cli/symbolize.h"

static const struct command {
  const char *name, *help;
  void (*main)(int argc, char **argv);
} commands[] = {
    {"run", "run a program on Oscar's heap", run_main},
    {"symbolize", "add functions, files and lines to the reports in a log", symbolize_main},
    {"doctor", "check this machine, and a program, for what limits Oscar", doctor_main},
    {"status", "show how running processes are protected", status_main},
    {"cc", "compile C with checks that stop heap overflows", cc_main},
    {"c++", "the same for C++", cc_main},
};
enum { COMMAND_COUNT = sizeof commands / sizeof *commands };

static _Noreturn void help(void) {
  puts(
      "Usage: oscar COMMAND [ARGUMENT...]\n"
      "       oscar --help | --version\n"
      "Oscar is a malloc that stops heap use-after-free.\n\n"
      "Commands, each with its own --help:");
  for (size_t i = 0; i < COMMAND_COUNT; i++) {
    printf("  %-10s %s\n", commands[i].name, commands[i].help);
  }
  finish_output();
}

int main(int argc, char **argv) {
  if (argc < 2) FAIL("no command given; try 'oscar run -- PROGRAM' or 'oscar --help'");
  const char *word = argv[1];
  if (!strcmp(word, "--help") || !strcmp(word, "-h")) help();
  if (!strcmp(word, "--version")) {
    puts("oscar " OSCAR_VERSION);
    finish_output();
  }
  char *names = NULL;
  for (size_t i = 0; i < COMMAND_COUNT; i++) {
    if (!strcmp(word, commands[i].name)) commands[i].main(argc - 1, argv + 1);
    append(&names, ", ", commands[i].name);
  }
  FAIL("unknown command '%s'; valid commands are %s, --help, --version", word, names);
}
