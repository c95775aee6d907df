#include "cli/gdb.h"

#include <string.h>
#include <unistd.h>

#include "cli/layout.h"
#include "cli/message.h"
#include "cli/program.h"

/* Gdb sees a fault before Oscar does. It lets that one through, and stops when the access faults
 * again after the report, with no handler left. So the faults that a JVM handles pass too. */
static const char fault_is_fatal[] =
    "python type('Fatal', (gdb.Function,), {'invoke': lambda self: not int("
    "open('/proc/%d/status' % gdb.selected_thread().ptid[1], 'rb').read()"
    ".split(b'\\nSigCgt:')[1].split()[0], 16) >> 10 & 1})('oscar_fault_is_fatal')";

static const char *const settings[] = {
    "set startup-with-shell on",
    "set print inferior-events off",
    "handle SIG33 nostop noprint pass",
    "handle SIGSEGV nostop noprint pass",
    fault_is_fatal,
    "catch signal SIGSEGV",
    "condition $bpnum $oscar_fault_is_fatal()",
};
enum { SETTING_COUNT = sizeof settings / sizeof *settings, OTHER_WORDS_MAX = 16 };

static char *quoted(const char *word) {
  char *copy = formatted("%s", word), *inside = NULL;
  for (char *rest = copy, *piece; (piece = strsep(&rest, "'"));) append(&inside, "'\\''", piece);
  char *result = formatted("'%s'", inside);
  free(inside);
  free(copy);
  return result;
}

void gdb_run(const char *flags, const char *executable, char **command) {
  char *gdb = program_find("gdb");
  size_t count = 0;
  while (command[count]) count++;
  const char **words = calloc(2 * SETTING_COUNT + OTHER_WORDS_MAX + count, sizeof *words);
  if (!words) FAIL("out of memory");
  const char **end = words;
  *end++ = "gdb";
  *end++ = "-quiet";
  for (size_t i = 0; i < SETTING_COUNT; i++) {
    *end++ = "-ex";
    *end++ = settings[i];
  }
  *end++ = "-x";
  *end++ = layout_path(LAYOUT_GDB_EXTENSION);
  *end++ = "-ex";
  *end++ = formatted("set exec-wrapper %s run%s --" GDB_PROGRAM_FLAG " %s --",
                     quoted(layout_command()), flags, quoted(command[0]));
  *end++ = "-ex";
  *end++ = "run";
  *end++ = "--args";
  *end++ = *executable == '-' ? formatted("./%s", executable) : executable;
  memcpy(end, command + 1, count * sizeof *command);
  execv(gdb, (char **)words);
  program_fail("gdb");
}
