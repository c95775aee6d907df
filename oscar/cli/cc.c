#include "cli/cc.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/common.h"
#include "cli/layout.h"
#include "cli/message.h"

#define PLUGIN "/lib/oscar/bounds.so"
#define SWITCH_OFF "-fno-oscar-"

static const struct {
  const char *name, *help;
} switches[] = {
#define SWITCH(identifier, name, help) {name, help},
#include "../../compiler/switches.def"
#undef SWITCH
};

/* Ends in NULL. */
struct words {
  const char **at;
  size_t count;
};

static void add_all(struct words *words, const char *const *more) {
  for (; *more; more++) {
    words->at = reallocarray(words->at, words->count + 2, sizeof *words->at);
    if (!words->at) FAIL("out of memory");
    words->at[words->count++] = *more;
    words->at[words->count] = NULL;
  }
}

#define ADD(words, ...) add_all(words, (const char *[]){__VA_ARGS__, NULL})

static _Noreturn void help(const char *command, const char *clang) {
  printf(
      "Usage: oscar %s [FLAG...] [ARGUMENT...]\n"
      "Runs %s with these arguments, and adds checks that stop heap overflows.\n"
      "A program that it links runs on Oscar's heap.\n\n"
      "Flags:\n",
      command, clang);
  for (size_t i = 0; i < COUNT_OF(switches); i++) {
    printf("      " SWITCH_OFF "%-15s don't %s\n", switches[i].name, switches[i].help);
  }
  puts("      -Rpass=oscar               count each function's checks, tests and lookups");
  finish_output();
}

static const char *plugin_option(const char *flag) {
  char *names = NULL;
  for (size_t i = 0; i < COUNT_OF(switches); i++) {
    if (!strcmp(flag + strlen(SWITCH_OFF), switches[i].name)) {
      free(names);
      return formatted("-oscar-%s=false", switches[i].name);
    }
    append(&names, ", " SWITCH_OFF, switches[i].name);
  }
  FAIL("bad flag '%s'; valid flags are " SWITCH_OFF "%s", flag, names);
}

static bool starts_with(const char *string, const char *start) {
  return !strncmp(string, start, strlen(start));
}

static _Noreturn void fail_to_run(const char *clang, int error) {
  FAIL_WITH(EXIT_NOT_FOUND, "can't run %s, from the package clang-14: %s", clang, strerror(error));
}

/* The commands that clang would run, with each word in double quotes; a new string or NULL. */
static char *ask_for_plan(const char *clang, const struct words *arguments) {
  struct words question = {0};
  ADD(&question, clang, "-###");
  add_all(&question, arguments->at);
  int ends[2];
  posix_spawn_file_actions_t actions;
  if (pipe2(ends, O_CLOEXEC) || posix_spawn_file_actions_init(&actions) ||
      posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO) ||
      posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO)) {
    FAIL("can't make a pipe: %m");
  }
  pid_t child;
  int error = posix_spawnp(&child, clang, &actions, NULL, (char **)question.at, environ);
  if (error) fail_to_run(clang, error);
  posix_spawn_file_actions_destroy(&actions);
  free(question.at);
  close(ends[1]);

  FILE *answer = fdopen(ends[0], "r");
  char *plan = NULL;
  size_t capacity = 0;
  if (!answer || (getdelim(&plan, &capacity, '\0', answer) < 0 && ferror(answer))) {
    FAIL("can't read from %s: %m", clang);
  }
  fclose(answer);
  waitpid(child, NULL, 0); /* if it failed, it will say why when it is run in earnest */
  return plan;
}

/* Only clang knows what all of its arguments and response files add up to. A shared library is not
 * linked to the runtime, which can't be loaded late. */
static bool links_program(const char *clang, const struct words *arguments) {
  for (size_t i = 0; i < arguments->count; i++) {
    const char *word = arguments->at[i];
    bool for_another_tool = i && starts_with(arguments->at[i - 1], "-X");
    if (!for_another_tool && (!strcmp(word, "-c") || !strcmp(word, "-E"))) return false;
  }
  char *plan = arguments->count ? ask_for_plan(clang, arguments) : NULL;
  const char *link = plan ? strstr(plan, "\"--eh-frame-hdr\"") : NULL;
  bool program = link && !strstr(link, "\"-shared\"") && !strstr(link, "\"--shared\"") &&
                 !strstr(link, "\"-r\"");
  if (program && !strstr(link, "\"-dynamic-linker\"")) {
    FAIL("a static program can't run on Oscar, so it would have no checks; link without -static");
  }
  static const char *const rivals[] = {"asan", "hwasan", "lsan", "msan", "tsan", "scudo"};
  for (size_t i = 0; program && i < COUNT_OF(rivals); i++) {
    char *library = formatted("/libclang_rt.%s-", rivals[i]);
    if (strstr(link, library)) FAIL("%s has a malloc of its own; drop -fsanitize", rivals[i]);
    free(library);
  }
  free(plan);
  return program;
}

/* It comes before every other library, so that its malloc is the one that is found. Its run
 * path holds nothing else, and so hides none of the program's libraries. */
static void add_runtime(struct words *command) {
  layout_require(LAYOUT_LIBRARY, "Oscar's library is missing");
  const char *folder = layout_path(LAYOUT_LIBRARY_ALONE), *special = strpbrk(folder, ":$");
  if (special) {
    FAIL("a run path can't hold '%s', because it contains '%c'; move Oscar to a path without one",
         folder, *special);
  }
  ADD(command, "-Wl,--push-state,--no-as-needed", "-Xlinker", layout_path(LAYOUT_LIBRARY),
      "-Wl,--pop-state", "-Xlinker", "-rpath", "-Xlinker", folder);
}

void cc_main(int argc, char **argv) {
  const char *clang = strcmp(argv[0], "cc") ? "clang++-14" : "clang-14";
  if (argc == 2 && (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h"))) help(argv[0], clang);
  layout_require(PLUGIN, "Oscar was built without its plug-in, which needs llvm-14-dev");
  const char *plugin = layout_path(PLUGIN);

  /* -fplugin loads it early enough for its options. */
  struct words command = {0}, arguments = {0};
  ADD(&command, clang, "--start-no-unused-arguments", formatted("-fplugin=%s", plugin),
      formatted("-fpass-plugin=%s", plugin), "-D__OSCAR_BOUNDS__=1", "-idirafter",
      layout_path("/include"));
  for (int i = 1; i < argc; i++) {
    if (!strcmp(argv[i], "-flegacy-pass-manager") ||
        !strcmp(argv[i], "-fno-experimental-new-pass-manager")) {
      FAIL("with %s, clang would leave the checks out", argv[i]);
    }
    if (starts_with(argv[i], SWITCH_OFF)) {
      ADD(&command, "-Xclang", "-mllvm", "-Xclang", plugin_option(argv[i]));
    } else {
      ADD(&arguments, argv[i]);
    }
  }
  ADD(&command, "--end-no-unused-arguments");
  if (links_program(clang, &arguments)) add_runtime(&command);
  if (arguments.count) add_all(&command, arguments.at);
  execvp(clang, (char **)command.at);
  fail_to_run(clang, errno);
}
