#include "cli/status/proc.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "cli/message.h"

int proc_open(pid_t pid) {
  char path[sizeof "/proc/-2147483648"];
  snprintf(path, sizeof path, "/proc/%d", pid);
  return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

void proc_close(int file) {
  if (file >= 0 && close(file) != 0) FAIL("can't close a file of /proc: %m");
}

FILE *proc_stream(int folder, const char *name) {
  int file = openat(folder, name, O_RDONLY | O_CLOEXEC);
  if (file < 0) return NULL;
  FILE *stream = fdopen(file, "r");
  if (!stream) FAIL("can't read a file of /proc: %m");
  return stream;
}

void proc_close_stream(FILE *stream) {
  if (stream && fclose(stream) != 0) FAIL("can't close a file of /proc: %m");
}

char *proc_text(int folder, const char *name) {
  FILE *stream = proc_stream(folder, name);
  char *text = NULL;
  size_t capacity = 0;
  if (!stream || getdelim(&text, &capacity, '\0', stream) < 0) {
    free(text);
    text = formatted("%s", "");
  }
  proc_close_stream(stream);
  return text;
}

uint64_t proc_number(const char *text, const char *label) {
  const char *found = strstr(text, label);
  return found ? strtoull(found + strlen(label), NULL, 10) : 0;
}

bool proc_facts(int folder, struct proc_facts *facts) {
  char *text = proc_text(folder, "stat");
  const char *opening = strchr(text, '('), *closing = strrchr(text, ')');
  uint64_t user, system;
  /* Fields 4, 14, 15, 20 and 22 of proc_pid_stat(5). */
  bool read = opening && closing &&
              sscanf(closing,
                     ") %*s %d %*s %*s %*s %*s %*s %*s %*s %*s %*s %" SCNu64 " %" SCNu64
                     " %*s %*s %*s %*s %ld %*s %" SCNu64,
                     &facts->parent, &user, &system, &facts->threads, &facts->started) == 5;
  if (read) {
    snprintf(facts->name, sizeof facts->name, "%.*s", (int)(closing - opening - 1), opening + 1);
    facts->cpu_seconds = (double)(user + system) / (double)sysconf(_SC_CLK_TCK);
  }
  free(text);
  return read;
}
