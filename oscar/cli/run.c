#include "cli/run.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/collection.h"
#include "cli/config_file.h"
#include "cli/environment.h"
#include "cli/flags.h"
#include "cli/gdb.h"
#include "cli/libc_route.h"
#include "cli/message.h"
#include "cli/obstacle.h"
#include "cli/option_list.h"
#include "cli/pools.h"
#include "cli/program.h"
#include "cli/supervisor.h"

enum { SHORTHAND = FLAG_LONG_ONLY, JSON, LIBC, ALLOW_UNPROTECTED, GDB, INSTEAD, EXITCODE, LINGER };
enum { LINGER_DEFAULT = 5, LINGER_MAX = 86400 };

static const struct flag flags[] = {
    {SHORTHAND, "mode", "MODE", "the same as -o mode=MODE"},
    {SHORTHAND, "stats", NULL, "the same as -o stats=1"},
    {SHORTHAND, "log", "FILE", "the same as -o log=FILE"},
    {SHORTHAND, "debug", NULL, "the same as -o debug=1; also turns off known pools"},
    {JSON, "json", NULL, "the same as -o report=json"},
    {SHORTHAND, "suppressions", "FILE", "the same as -o suppressions=FILE"},
    {SHORTHAND, "config", "FILE", "the same as -o config=FILE"},
    {'o', "option", "KEY=VALUE", "set one of the options below; may be repeated"},
    {LIBC, "libc", NULL, "use the patched glibc instead of preloading"},
    {ALLOW_UNPROTECTED, "allow-unprotected", NULL, "run a program that Oscar can't protect"},
    {GDB, "gdb", NULL, "run in gdb, and stop where the error happens"},
    {INSTEAD, GDB_PROGRAM_FLAG, "PROGRAM", NULL},
    {EXITCODE, "error-exitcode", "N", "exit with N, after a summary, if any process reported"},
    {LINGER, "linger", "SECONDS", "how long that waits for processes that outlive PROGRAM (5)"},
    {'h', "help", NULL, "show this text"},
    {0},
};

struct request {
  bool libc, allow_unprotected, gdb;
  int error_exitcode, linger;
  char *options;
  char **command;
};

static _Noreturn void help(void) {
  puts(
      "Usage: oscar run [FLAG...] [--] PROGRAM [ARGUMENT...]\n"
      "Runs PROGRAM, and the programs that it starts, on Oscar's heap.\n\n"
      "Flags:");
  flags_help(flags);
  puts("\nOptions, which override those in OSCAR_OPTIONS (KEY=VALUE:KEY=VALUE...):");
  option_list_help();
  puts(
      "\nThe exit status is PROGRAM's, or 125 if Oscar fails or refuses, 126 if PROGRAM\n"
      "can't be run, and 127 if it is not found.");
  finish_output();
}

static struct request read_arguments(int argc, char **argv) {
  struct request request = {.options = option_list_inherit(), .linger = LINGER_DEFAULT};
  char *instead = NULL;
  for (const struct flag *flag; (flag = flags_next(flags, argc, argv, false));) {
    switch (flag->key) {
      case SHORTHAND:
        option_list_set(&request.options, flag->name, flag->value ? optarg : "1");
        break;
      case JSON:
        option_list_set(&request.options, "report", "json");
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
      case GDB:
        request.gdb = true;
        break;
      case INSTEAD:
        instead = optarg;
        break;
      case EXITCODE:
        request.error_exitcode = flags_number(flag, 1, 255);
        break;
      case LINGER:
        request.linger = flags_number(flag, 0, LINGER_MAX);
        break;
      default:
        help();
    }
  }
  if (optind == argc) FAIL("no program given; try 'oscar run --help'");
  if (request.gdb && request.error_exitcode) FAIL("--gdb and --error-exitcode can't be combined");
  request.command = argv + optind;
  if (instead) *request.command = instead;
  return request;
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

/* Returns in a child, which is to become the program. */
static void watch_for_reports(struct request *request, const struct options *options) {
  option_list_set(&request->options, "collect", collection_create());
  option_list_export(&request->options);
  int status;
  if (!supervisor_fork(request->linger, &status)) return;
  if (collection_finish(options->collect, options->report == REPORT_JSON)) {
    exit(request->error_exitcode);
  }
  supervisor_exit(status);
}

void run_main(int argc, char **argv) {
  struct request request = read_arguments(argc, argv);
  struct options options = option_list_export(&request.options);
  char *path = program_find(request.command[0]);
  char *executable = program_executable(path);
  config_file_apply(&options, request.options, path, executable);
  struct elf_facts facts;
  bool protectable = check(&request, path, executable, &facts);
  if (request.gdb) {
    gdb_run(formatted("%s%s", request.libc ? " --libc" : "",
                      request.allow_unprotected ? " --allow-unprotected" : ""),
            executable, request.command);
  }

  /* Even an unprotected program gets the environment, for the sake of its children. */
  if (request.libc) {
    libc_route_check(SYSTEM_LOADER);
    if (protectable && strcmp(facts.loader, SYSTEM_LOADER) != 0) libc_route_check(facts.loader);
    environment_use_libc();
  }
  /* Only the library replaces new and delete, which debug compares. */
  if (!request.libc || options.debug || (protectable && libc_route_has_rival(executable))) {
    environment_preload();
  }
  if (options.debug) pools_turn_off();
  if (request.error_exitcode) watch_for_reports(&request, &options);

  execvp(path, request.command);
  program_fail(request.command[0]);
}
