#include "base/file.h"

#include <sys/stat.h>

#include "base/os.h"

long file_read(const char *path, struct slice *bytes) {
  long file = os_open(path), result = file;
  if (file < 0) return file;
  struct stat status = {0};
  if (OS_TRY(SYS_fstat, file, &status) == 0 && S_ISFIFO(status.st_mode)) {
    os_close(file);
    return -ESPIPE;
  }
  size_t room = TEXT_FILE_MAX + PAGE, length = 0;
  char *copy = os_map_anywhere(room);
  while (copy && length < room &&
         (result = OS_TRY(SYS_read, file, copy + length, room - length)) > 0) {
    length += (size_t)result;
  }
  os_close(file);
  if (!copy) return -ENOMEM;
  if (length > TEXT_FILE_MAX) result = -EFBIG;
  *bytes = (struct slice){copy, result < 0 ? 0 : length};
  size_t used = align_up(bytes->length, PAGE);
  file_release((struct slice){copy + used, room - used});
  return result;
}

struct slice file_map(const char *path) {
  struct stat status = {0};
  long file = os_open(path), at = -ENOENT;
  if (file < 0) return (struct slice){0};
  if (OS_TRY(SYS_fstat, file, &status) == 0 && S_ISREG(status.st_mode)) {
    at = OS_TRY(SYS_mmap, 0, status.st_size, PROT_READ, MAP_PRIVATE, file);
  }
  os_close(file);
  return os_failed(at) ? (struct slice){0} : (struct slice){(char *)at, (size_t)status.st_size};
}

/* At the mapping limit it may have to stay, which costs only its addresses. */
void file_release(struct slice bytes) {
  if (bytes.length && !os_try_unmap((uintptr_t)bytes.at, bytes.length)) {
    os_advise((uintptr_t)bytes.at, bytes.length, MADV_DONTNEED);
  }
}
