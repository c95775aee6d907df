#include "cli/status/selection.h"

#include <dirent.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "cli/message.h"

static void add(struct samples *samples, const struct sample *sample) {
  samples->at = reallocarray(samples->at, samples->count + 1, sizeof *sample);
  if (!samples->at) FAIL("can't list processes: %m");
  samples->at[samples->count++] = *sample;
}

/* 0 if the word is no id. */
static pid_t id_in(const char *word) {
  char *end;
  long id = strtol(word, &end, 10);
  return id > 0 && id <= INT_MAX && !end[strspn(end, " \t\r\n")] ? (pid_t)id : 0;
}

static bool identify(struct sample *process) {
  int folder = proc_open(process->pid);
  bool found = proc_facts(folder, &process->facts);
  proc_close(folder);
  return found;
}

void selection_name(struct selection *selection, const char *word) {
  if (!id_in(word)) FAIL("'%s' is not a process id; for a service, use --unit", word);
  int folder = proc_open(id_in(word));
  char *status = proc_text(folder, "status");
  struct sample process = {.pid = (pid_t)proc_number(status, "\nTgid:")};
  free(status);
  proc_close(folder);
  if (!identify(&process)) FAIL("there is no process %d", id_in(word));
  add(&selection->named, &process);
}

/* A unit's name is a part of its processes' cgroup paths. */
static bool is_in_unit(pid_t pid, const char *unit) {
  int folder = proc_open(pid);
  char *paths = proc_text(folder, "cgroup"), *service = formatted("%s.service", unit);
  bool found = false;
  for (char *lines = paths, *line; (line = strsep(&lines, "\n"));) {
    for (char *rest = strchr(line, '/'), *part; (part = strsep(&rest, "/"));) {
      found |= !strcmp(part, unit) || !strcmp(part, service);
    }
  }
  free(service);
  free(paths);
  proc_close(folder);
  return found;
}

static bool is_asked_for(const struct selection *selection, const struct sample *process) {
  for (size_t i = 0; i < selection->named.count; i++) {
    const struct sample *named = &selection->named.at[i];
    if (named->pid == process->pid && named->facts.started == process->facts.started) return true;
  }
  return selection->unit && is_in_unit(process->pid, selection->unit);
}

struct samples selection_list(const struct selection *selection) {
  struct samples chosen = {0}, others = {0};
  DIR *all = opendir("/proc");
  if (!all) FAIL("can't list /proc: %m");
  for (const struct dirent *entry; (entry = readdir(all));) {
    struct sample process = {.pid = id_in(entry->d_name)};
    if (!process.pid || process.pid == getpid() || !identify(&process)) continue;
    add(is_asked_for(selection, &process) ? &chosen : &others, &process);
  }
  if (closedir(all) != 0) FAIL("can't list /proc: %m");
  for (size_t i = 0; selection->tree && i < chosen.count; i++) {
    for (size_t j = 0; j < others.count; j++) {
      if (others.at[j].facts.parent == chosen.at[i].pid) {
        add(&chosen, &others.at[j]);
        others.at[j].facts.parent = 0;
      }
    }
  }
  free(others.at);
  return chosen;
}
