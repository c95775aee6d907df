#include "support/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "support/protocol.h"

char *filled(size_t size, int byte) {
  char *object = malloc(size);
  CHECK(object != NULL);
  return memset(object, byte, size);
}

bool holds(const void *object, size_t size, int byte) {
  const unsigned char *bytes = object;
  return size == 0 || (bytes[0] == (unsigned char)byte && memcmp(bytes, bytes + 1, size - 1) == 0);
}

char *dangling(size_t size, int byte) {
  char *object = filled(size, byte);
  free(object);
  return object;
}

void churn(size_t size, size_t count) {
  for (size_t i = 0; i < count; i++) {
    free(filled(size, 'c'));
  }
}

void settle(void) {
  if (mode() == MODE_BATCH) {
    churn(200, 16);
  }
}

int byte_for(size_t index) {
  return (int)(index % 251) + 1;
}

char **population(size_t count, size_t size) {
  char **objects = calloc(count, sizeof *objects);
  CHECK(objects != NULL);
  for (size_t i = 0; i < count; i++) {
    objects[i] = filled(size, byte_for(i));
  }
  return objects;
}

void retire(char **objects, size_t count, size_t size) {
  for (size_t i = 0; i < count; i++) {
    CHECK(objects[i] == NULL || holds(objects[i], size, byte_for(i)));
    free(objects[i]);
    objects[i] = NULL;
  }
  free(objects);
}

long raw_syscall(long number, long first, long second, long third, long fourth) {
  register long r10 __asm__("r10") = fourth;
  register long r8 __asm__("r8") = -1; /* mmap's descriptor and offset */
  register long r9 __asm__("r9") = 0;
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(first), "S"(second), "d"(third), "r"(r10), "r"(r8), "r"(r9)
                   : "rcx", "r11", "memory");
  return number;
}

bool readable(const void *address) {
  /* The kernel reads the signal set before it rejects the operation. */
  const long result = raw_syscall(SYS_rt_sigprocmask, -1, (long)address & ~7L, 0, 8);
  CHECK(result == -EFAULT || result == -EINVAL);
  return result == -EINVAL;
}

void announce(const void *object) {
  say(SUBJECT_ANNOUNCES "%#zx\n", (size_t)object);
}

void die_reading(const void *object, size_t offset) {
  announce(object);
  say("read %d\n", ((const volatile char *)object)[offset]);
  fail("the read should have faulted", __FILE__, __LINE__);
}

void die_writing(void *object, size_t offset) {
  announce(object);
  ((volatile char *)object)[offset] = 1;
  fail("the write should have faulted", __FILE__, __LINE__);
}

void check_protected(size_t size, size_t reuses) {
  if (mode() == MODE_NONE || mode() == MODE_BLOCKS || mode() == MODE_OFF) {
    churn(size, reuses); /* a control run, or a plain heap, has no protection to check */
    return;
  }
  char *volatile old = dangling(size, 'o');
  CHECK_EQ(protection_of(old), OSCAR_NOT_LIVE);
  for (size_t i = 0; i < reuses; i++) {
    char *object = filled(size, 'n');
    CHECK(object + size <= old || old + size <= object);
    free(object);
  }
  CHECK(!readable(old) || holds(old, size, 'o'));
}

void *map_pages(size_t size, int protection, int flags) {
  void *pages = mmap(NULL, size, protection, flags | MAP_ANONYMOUS, -1, 0);
  CHECK(pages != MAP_FAILED);
  return pages;
}

static size_t number_after(const char *path, const char *field) {
  char text[4096] = {0};
  const int file = open(path, O_RDONLY);
  CHECK(file >= 0 && read(file, text, sizeof text - 1) > 0 && close(file) == 0);
  const char *found = strstr(text, field);
  CHECK(found != NULL);
  return strtoull(found + strlen(field), NULL, 10);
}

size_t proc_bytes(const char *path, const char *field) {
  return number_after(path, field) * KIB;
}

/* Without files: their share changes whenever another process on the same libraries starts or ends.
 */
size_t footprint(void) {
  return proc_bytes("/proc/self/smaps_rollup", "Pss_Anon:") +
         proc_bytes("/proc/self/smaps_rollup", "Pss_Shmem:") +
         proc_bytes("/proc/self/status", "VmPTE:");
}

size_t mapping_count(void) {
  const int file = open("/proc/self/maps", O_RDONLY);
  CHECK(file >= 0);
  char text[4096];
  size_t lines = 0;
  ssize_t length = 0;
  while ((length = read(file, text, sizeof text)) > 0) {
    for (ssize_t i = 0; i < length; i++) {
      lines += text[i] == '\n';
    }
  }
  CHECK(length == 0 && close(file) == 0);
  return lines;
}

size_t mapping_limit(void) {
  return number_after("/proc/sys/vm/max_map_count", "");
}

void set_limit(int resource, size_t value) {
  struct rlimit limit;
  CHECK_EQ(getrlimit(resource, &limit), 0);
  if (value > limit.rlim_max) {
    skip("the hard resource limit is too low");
  }
  limit.rlim_cur = value;
  CHECK_EQ(setrlimit(resource, &limit), 0);
}

void need_guards(void) {
  void *page = map_pages(PAGE, PROT_READ | PROT_WRITE, MAP_SHARED);
  if (madvise(page, PAGE, GUARD_INSTALL) != 0 || readable(page)) {
    skip("this kernel has no guards for shared memory");
  }
  CHECK_EQ(munmap(page, PAGE), 0);
}

void need_guards_or_module(void) {
  if (access("/dev/oscar", R_OK) != 0) {
    need_guards();
  }
}
