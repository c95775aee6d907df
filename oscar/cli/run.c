#include "cli/run.h"

#include <getopt.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/environment.h"
#include "cli/libc_route.h"
#include "cli/message.h"
#include "cli/obstacle.h"
#include "cli/option_list.h"
#include "cli/program.h"

/* A flag's key is its short form, if it has one. */
enum { SHORTHAND = 256, LIBC, ALLOW_UNPROTECTED };

static const struct flag {
  int key;
  const char *name, *value, *help;
} flags[] = {
    {SHORTHAND, "mode", "MODE", "the same as -o mode=MODE"},
    {SHORTHAND, "stats", NULL, "the same as -o stats=1"},
    {SHORTHAND, "log", "FILE", "the same as -o log=FILE"},
    {'o', "option", "KEY=VALUE", "set one of the options below; may be repeated"},
    {LIBC, "libc", NULL, "use the patched glibc instead of preloading"},
    {ALLOW_UNPROTECTED, "allow-unprotected", NULL, "run a program that Oscar can't protect"},
    {'h', "help", NULL, "show this text"},
};
enum { FLAG_COUNT = sizeof flags / sizeof *flags };

struct request {
  bool libc, allow_unprotected;
  char *options;
  char **command;
};

static _Noreturn void help(void) {
  puts(
      "Usage: oscar run [FLAG...] [--] PROGRAM [ARGUMENT...]\n"
      "Runs PROGRAM, and the programs that it starts, on Oscar's heap.\n\n"
      "Flags:");
  for (const struct flag *flag = flags; flag < flags + FLAG_COUNT; flag++) {
    int width = flag->key < SHORTHAND ? printf("  -%c, ", flag->key) : printf("      ");
    width += printf("--%s %s", flag->name, flag->value ? flag->value : "");
    printf("%*s%s\n", 28 - width, "", flag->help);
  }
  puts("\nOptions, which override those in OSCAR_OPTIONS (KEY=VALUE:KEY=VALUE...):");
  option_list_help();
  puts(
      "\nThe exit status is PROGRAM's, or 125 if Oscar fails or refuses, 126 if PROGRAM\n"
      "can't be run, and 127 if it is not found.");
  finish_output();
}

static _Noreturn void reject_flag(const char *word) {
  char *names = NULL;
  for (size_t i = 0; i < FLAG_COUNT; i++) append(&names, ", --", flags[i].name);
  FAIL("bad flag '%s'; valid flags are --%s", word, names);
}

static void add_shorthand(struct request *request, const struct flag *flag) {
  char *item = formatted("%s=%s", flag->name, flag->value ? optarg : "1");
  option_list_add(&request->options, item);
  free(item);
}

static struct request read_arguments(int argc, char **argv) {
  struct option table[FLAG_COUNT + 1] = {0};
  for (size_t i = 0; i < FLAG_COUNT; i++) {
    int has_value = flags[i].value ? required_argument : no_argument;
    table[i] = (struct option){flags[i].name, has_value, NULL, flags[i].key};
  }
  struct request request = {.options = option_list_inherit()};
  for (;;) {
    const char *word = argv[optind];
    int index = 0;
    switch (getopt_long(argc, argv, "+:ho:", table, &index)) {
      case -1:
        if (optind == argc) FAIL("no program given; try 'oscar run --help'");
        request.command = argv + optind;
        return request;
      case SHORTHAND:
        add_shorthand(&request, &flags[index]);
        break;
      case 'o':
        option_list_add(&request.options, optarg);
        break;
      case LIBC:
        request.libc = true;
        break;
      case ALLOW_UNPROTECTED:
        request.allow_unprotected = true;
        break;
      case 'h':
        help();
      case ':':
        FAIL("the flag '%s' needs a value", word);
      default:
        reject_flag(word);
    }
  }
}

/* Returns whether the executable can be protected, if the process may go on. */
static bool check(const struct request *request, const char *path, const char *executable,
                  struct elf_facts *facts) {
  const char *obstacle = obstacle_in(executable, facts);
  if (!obstacle) return true;
  char *subject =
      strcmp(path, executable) ? formatted("its interpreter '%s'", executable) : formatted("it");
  if (!request->allow_unprotected) {
    FAIL("can't protect '%s': %s %s; --allow-unprotected runs it anyway", path, subject, obstacle);
  }
  say("notice: running '%s' unprotected: %s %s", path, subject, obstacle);
  free(subject);
  return false;
}

void run_main(int argc, char **argv) {
  struct request request = read_arguments(argc, argv);
  option_list_export(request.options);
  char *path = program_find(request.command[0]);
  char *executable = program_executable(path);
  struct elf_facts facts;
  bool protectable = check(&request, path, executable, &facts);

  /* Even an unprotected program gets the environment, for the sake of its children. */
  if (request.libc) {
    libc_route_check(SYSTEM_LOADER);
    if (protectable && strcmp(facts.loader, SYSTEM_LOADER) != 0) libc_route_check(facts.loader);
    environment_use_libc();
  }
  if (!request.libc || (protectable && libc_route_has_rival(executable))) environment_preload();

  execvp(path, request.command);
  program_fail(request.command[0]);
}
