#include "cli/gdb.h"

#include <string.h>
#include <unistd.h>

#include "cli/layout.h"
#include "cli/message.h"
#include "cli/program.h"

/* Gdb sees a fault before Oscar does. It lets that one through, and stops when the access faults
 * again after the report, with no handler left. So the faults that a JVM handles pass too. After
 * an abort, the frame of interest is the one that called into libc or Oscar. */
static const char set_up[] =
    "python import signal\n"
    "class FaultIsFatal(gdb.Function):\n"
    "  def invoke(self):\n"
    "    with open('/proc/%d/status' % gdb.selected_thread().ptid[1], 'rb') as status:\n"
    "      caught = int(status.read().split(b'\\nSigCgt:')[1].split()[0], 16)\n"
    "    return not caught & 1 << signal.SIGSEGV - 1\n"
    "FaultIsFatal('oscar_fault_is_fatal')\n"
    "def select_caller(event):\n"
    "  if getattr(event, 'stop_signal', None) != 'SIGABRT': return\n"
    "  frame, ours = gdb.newest_frame(), ('/libc.so.6', '/liboscar.so')\n"
    "  while frame.older() and (gdb.solib_name(frame.pc()) or '').endswith(ours):\n"
    "    frame = frame.older()\n"
    "  frame.select()\n"
    "  gdb.execute('frame')\n"
    "gdb.events.stop.connect(select_caller)\n"
    "for setting in ('set startup-with-shell on', 'set print inferior-events off',\n"
    "    'handle SIG33 nostop noprint pass', 'handle SIGSEGV nostop noprint pass',\n"
    "    'catch signal SIGSEGV', 'condition $bpnum $oscar_fault_is_fatal()'):\n"
    "  gdb.execute(setting, to_string=True)";

enum { OWN_WORDS_MAX = 16 };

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
  const char **words = calloc(OWN_WORDS_MAX + count, sizeof *words);
  if (!words) FAIL("out of memory");
  const char **end = words;
  *end++ = "gdb";
  *end++ = "-quiet";
  *end++ = "-ex";
  *end++ = set_up;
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
