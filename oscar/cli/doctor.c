#include "cli/doctor.h"

#include <stdio.h>
#include <string.h>

#include "base/options.h"
#include "cli/doctor/checks.h"
#include "cli/doctor/finding.h"
#include "cli/message.h"
#include "cli/program.h"

static _Noreturn void help(void) {
  puts(
      "Usage: oscar doctor [PROGRAM]\n"
      "Checks what this kernel, its limits and the libc allow, tests each route on real\n"
      "bugs, measures the cost of a free, and gives the fix for each problem. With\n"
      "PROGRAM, which is not run, it also names the pools in it that Oscar can't see.\n\n"
      "Flags:\n"
      "  -h, --help                show this text\n\n"
      "The exit status is 1 if there is a problem, and 0 if there are only warnings.");
  finish_output();
}

/* Returns the program's path, or NULL. */
static char *read_arguments(int argc, char **argv) {
  if (argc == 3 && !strcmp(argv[1], "--probe")) probe_main(argv[2]);
  char **word = argv + 1;
  if (*word && (!strcmp(*word, "--help") || !strcmp(*word, "-h"))) help();
  if (*word && !strcmp(*word, "--")) {
    word++;
  } else if (*word && **word == '-') {
    FAIL("bad flag '%s'; the only flag is --help", *word);
  }
  if (*word && word[1]) FAIL("unexpected argument '%s'; name only the program", word[1]);
  return *word ? program_find(*word) : NULL;
}

/* The probes leave out the other options, which would change what they expect. */
static struct text chosen_backend(void) {
  struct options options;
  struct text error = {0}, backend = {0};
  if (!options_parse(&options, getenv("OSCAR_OPTIONS"), &error)) {
    finding_heading("Options");
    finding(PROBLEM, "OSCAR_OPTIONS: %s", error.bytes);
    finding(FIX, "correct that item; until then every program on Oscar exits with 125");
    options.backend = BACKEND_AUTO;
  }
  options_describe_choice(&backend, "backend", options.backend);
  return backend;
}

void doctor_main(int argc, char **argv) {
  char *program = read_arguments(argc, argv);
  struct text backend = chosen_backend();
  finding_heading("Kernel");
  check_kernel(backend.bytes);
  finding_heading("Limits");
  check_limits();
  finding_heading("C library");
  bool has_libc_route = check_libc();
  finding_heading("Self-test");
  check_route(false, backend.bytes);
  if (has_libc_route) check_route(true, backend.bytes);
  finding_heading("Cost of a malloc and its free");
  check_costs(backend.bytes);
  if (program) {
    finding_heading("Program");
    check_program(program);
  }
  findings_finish();
}
