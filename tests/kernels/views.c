#include "kernels/views.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

int device_call(unsigned long command, const void *argument) {
  static _Atomic int device = -1;
  if (device < 0) {
    device = open(OSCAR_DEVICE, O_RDONLY);
    CHECK(device >= 0);
  }
  const int result = ioctl(device, command, argument);
  CHECK(result == OSCAR_DONE || result == -1);
  return result == -1 ? errno : 0;
}

int map_view(const void *source, const void *address, size_t length) {
  const struct oscar_map map = {(uintptr_t)source, (uintptr_t)address, length, 0};
  return device_call(OSCAR_IOC_MAP, &map);
}

int set_range(unsigned long command, const void *address, size_t length) {
  const struct oscar_range range = {(uintptr_t)address, length};
  return device_call(command, &(struct oscar_batch){(uintptr_t)&range, 1, 0});
}

char *shared_pages(size_t length) {
  return map_pages(length, PROT_READ | PROT_WRITE, MAP_SHARED);
}

char *vacant(void) {
  static uintptr_t next = 0x200000000000;
  return (char *)(next += 64 * MIB);
}

char *new_view(const void *source, size_t length) {
  char *view = vacant();
  CHECK_EQ(map_view(source, view, length), 0);
  return view;
}

void write_file(const char *path, const char *text) {
  const int file = open(path, O_WRONLY);
  CHECK(file >= 0 && write(file, text, strlen(text)) > 0 && close(file) == 0);
}

long read_number(const char *path) {
  char text[32] = {0};
  const int file = open(path, O_RDONLY);
  CHECK(file >= 0 && read(file, text, sizeof text - 1) > 0 && close(file) == 0);
  return strtol(text, NULL, 10);
}
