#include "cli/reports/module.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/message.h"

#define SYSTEM_FOLDER "/usr/lib/debug"
#define DEFAULT_PATH ":.debug:" SYSTEM_FOLDER

/* Each may hold a few descriptors open. */
enum { CACHED_MAX = 32 };

static struct entry {
  char *key;
  Dwfl *session;
  Dwfl_Module *module;
} cache[CACHED_MAX];

/* In libdwfl's syntax: beside the module, in .debug there, then under each absolute folder. */
static char *search_path;

static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo,
                                         .debuginfo_path = &search_path};

static void start(void) {
  if (search_path) return;
  search_path = formatted(DEFAULT_PATH);
  /* Without this variable libdwfl asks no server. */
  if (unsetenv("DEBUGINFOD_URLS") != 0) FAIL("can't unset DEBUGINFOD_URLS: %m");
}

void module_search_in(const char *folder) {
  start();
  char *inside = formatted("%s/.", folder), *absolute = realpath(inside, NULL);
  if (!absolute || access(inside, X_OK) != 0) FAIL("can't search '%s': %m", folder);
  if (strchr(absolute, ':')) FAIL("can't search '%s', because it contains ':'", absolute);
  append(&search_path, ":", absolute);
  free(absolute);
  free(inside);
}

static bool has_build_id(Dwfl_Module *module, const char *wanted) {
  const unsigned char *bytes;
  GElf_Addr address;
  int length = dwfl_module_build_id(module, &bytes, &address);
  if (length <= 0) return !wanted;
  if (!wanted || strlen(wanted) != 2 * (size_t)length) return false;
  for (int i = 0; i < length; i++, wanted += 2) {
    char digits[3];
    snprintf(digits, sizeof digits, "%02x", bytes[i]);
    if (strncmp(digits, wanted, 2) != 0) return false;
  }
  return true;
}

/* Returns the problem, or NULL. A log can name anything, so devices and pipes are never opened. */
static const char *try_file(struct entry *entry, const char *path, const char *build_id) {
  struct stat status;
  if (stat(path, &status) != 0) return strerrordesc_np(errno);
  if (!S_ISREG(status.st_mode)) return "it is not a regular file";
  if (!status.st_size) return "it is empty"; /* as are the files in /proc that block a reader */
  if (access(path, R_OK) != 0) return strerrordesc_np(errno);
  Dwfl *session = dwfl_begin(&callbacks);
  if (!session) FAIL("libdwfl: %s", dwfl_errmsg(-1));
  Dwfl_Module *module = dwfl_report_elf(session, path, path, -1, 0, true);
  bool valid = module && dwfl_report_end(session, NULL, NULL) == 0;
  if (valid && has_build_id(module, build_id)) {
    entry->session = session;
    entry->module = module;
    return NULL;
  }
  dwfl_end(session);
  return valid ? "its build id differs, so it is not the file that ran" : "it is not an ELF file";
}

static void try_other(struct entry *entry, char *path, const char *build_id) {
  if (!entry->module) try_file(entry, path, build_id);
  free(path);
}

/* The user's folders come first, since the original may be stripped. */
static const char *find(struct entry *entry, const char *path, const char *build_id, int64_t pid) {
  if (!build_id || strlen(build_id) < 3) return try_file(entry, path, build_id);
  char *by_id = formatted(".build-id/%.2s/%s.debug", build_id, build_id + 2);
  char *folders = formatted("%s", search_path + strlen(DEFAULT_PATH));
  for (char *rest = folders, *folder; (folder = strtok_r(rest, ":", &rest));) {
    try_other(entry, formatted("%s/%s", folder, by_id), build_id);
    try_other(entry, formatted("%s/%s.debug", folder, basename(path)), build_id);
    try_other(entry, formatted("%s/%s", folder, basename(path)), build_id);
  }
  const char *problem = entry->module ? NULL : try_file(entry, path, build_id);
  try_other(entry, formatted(SYSTEM_FOLDER "/%s", by_id), build_id);
  /* A process keeps its executable after an upgrade has replaced the file. */
  try_other(entry, formatted("/proc/%" PRId64 "/exe", pid), build_id);
  free(folders);
  free(by_id);
  return problem;
}

Dwfl_Module *module_open(const char *path, const char *build_id, int64_t pid,
                         const char **problem) {
  static size_t next;
  start();
  char *key = formatted("%s %s", build_id ? build_id : "", path);
  for (const struct entry *entry = cache; entry < cache + CACHED_MAX; entry++) {
    if (!entry->key || strcmp(entry->key, key) != 0) continue;
    free(key);
    return entry->module;
  }
  struct entry found = {0};
  *problem = find(&found, path, build_id, pid);
  if (!found.module) {
    free(key);
    return NULL;
  }
  struct entry *oldest = &cache[next++ % CACHED_MAX];
  free(oldest->key);
  dwfl_end(oldest->session);
  *oldest = (struct entry){key, found.session, found.module};
  return found.module;
}
