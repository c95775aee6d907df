#include "cli/libc_route.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/elf_file.h"
#include "cli/layout.h"
#include "cli/libraries.h"
#include "cli/message.h"

#define BUILD_IT "build the CMake target 'glibc'"

/* The text between `before` and the next `after` in a file, as a new string, or NULL. */
static char *text_in_file(const char *path, const char *before, char after) {
  struct stat status;
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0 || fstat(file, &status) != 0) FAIL("can't read '%s': %m", path);
  char *bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
  if (bytes == MAP_FAILED) FAIL("can't read '%s': %m", path);
  const char *start = memmem(bytes, status.st_size, before, strlen(before));
  if (start) start += strlen(before);
  const char *end = start ? memchr(start, after, bytes + status.st_size - start) : NULL;
  char *text = end ? formatted("%.*s", (int)(end - start), start) : NULL;
  if (munmap(bytes, status.st_size) != 0 || close(file) != 0) FAIL("can't close '%s': %m", path);
  return text;
}

char *libc_route_built_revision(void) {
  char *record = layout_path(LAYOUT_LIBC_REVISION);
  char *built = text_in_file(record, "", '\n');
  if (!built) FAIL("'%s' names no revision; " BUILD_IT, record);
  free(record);
  return built;
}

/* The loader's --version text. It is quicker to find than dpkg's record, and is there in containers
 * that have no dpkg. */
char *libc_route_revision_of(const char *loader) {
  return text_in_file(loader, "ld.so (Debian GLIBC ", ')');
}

void libc_route_check(const char *loader) {
  layout_require(LAYOUT_LIBC, "--libc needs the patched glibc; " BUILD_IT);
  char *built = libc_route_built_revision();
  char *running = libc_route_revision_of(loader);
  if (!running) FAIL("--libc needs Debian's loader, and '%s' is another; leave out --libc", loader);
  if (strcmp(built, running) != 0) {
    FAIL("the patched glibc was built from libc6 %s, but '%s' is from libc6 %s; " BUILD_IT
         " again, or leave out --libc",
         built, loader, running);
  }
  free(running);
  free(built);
}

static void note_rival(const char *library, void *found) {
  char *patched_libc = layout_path(LAYOUT_LIBC);
  struct elf_facts facts;
  *(bool *)found |=
      strcmp(library, patched_libc) != 0 && elf_file_read(library, &facts) && facts.defines_malloc;
  free(patched_libc);
}

bool libc_route_has_rival(const char *executable) {
  bool found = false;
  libraries_each(executable, note_rival, &found);
  return found;
}
