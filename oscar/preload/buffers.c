#include "preload/buffers.h"

#include <limits.h>
#include <string.h>
#include <sys/socket.h>

#include "base/os.h"
#include "heap/heap.h"

/* The argument after a buffer, vector or list is its length. */
enum shape { PATH, BUFFER, ITEMS, VECTOR, MESSAGE };

static const struct {
  const char *names; /* each between spaces */
  int index;
  enum shape shape;
  enum access access; /* by the kernel */
} calls[] = {
    {" read __read_chk pread pread64 recv __recv_chk recvfrom __recvfrom_chk epoll_wait "
     "epoll_pwait "
     "epoll_pwait2 ",
     1, BUFFER, ACCESS_WRITE},
    {" write pwrite pwrite64 send sendto connect ", 1, BUFFER, ACCESS_READ},
    {" getrandom ", 0, BUFFER, ACCESS_WRITE},
    {" poll ppoll __poll_chk __ppoll_chk ", 0, BUFFER, ACCESS_READ},
    {" fread ", 0, ITEMS, ACCESS_WRITE},
    {" fwrite ", 0, ITEMS, ACCESS_READ},
    {" readv preadv preadv64 preadv2 preadv64v2 ", 1, VECTOR, ACCESS_WRITE},
    {" writev pwritev pwritev64 pwritev2 pwritev64v2 ", 1, VECTOR, ACCESS_READ},
    {" recvmsg ", 1, MESSAGE, ACCESS_WRITE},
    {" sendmsg ", 1, MESSAGE, ACCESS_READ},
    {" open open64 fopen fopen64 stat stat64 lstat lstat64 access unlink ", 0, PATH, ACCESS_READ},
    {" openat openat64 ", 1, PATH, ACCESS_READ},
};

/* False if it was freed. */
static bool check(const char *name, const void *pointer, enum access access) {
  struct object object = heap_describe((uintptr_t)pointer);
  if (object.state != OBJECT_FREED && object.state != OBJECT_FORGOTTEN) return true;
  report_dangling_buffer((uintptr_t)pointer, access, object, name);
  return false;
}

/* A bad address is the kernel's to refuse. */
static bool can_read(const char *name, const void *pointer, size_t bytes) {
  return check(name, pointer, ACCESS_READ) && os_readable((uintptr_t)pointer) &&
         os_readable((uintptr_t)pointer + bytes - sizeof(long));
}

static void check_vector(const char *name, const struct iovec *vector, size_t count,
                         enum access access) {
  if (!count || count > IOV_MAX || !can_read(name, vector, count * sizeof *vector)) return;
  for (size_t i = 0; i < count; i++) {
    if (vector[i].iov_len && !check(name, vector[i].iov_base, access)) return;
  }
}

static bool is_listed(const char *names, const char *name) {
  for (const char *at = names; (at = strstr(at + 1, name));) {
    if (at[-1] == ' ' && at[strlen(name)] == ' ') return true;
  }
  return false;
}

void buffers_check(const char *name, const long args[6]) {
  size_t row = 0;
  while (row < COUNT_OF(calls) && !is_listed(calls[row].names, name)) row++;
  if (row == COUNT_OF(calls)) return;
  const long *own = args + calls[row].index;
  const void *pointer = (const void *)own[0];
  const struct msghdr *message = pointer;
  enum shape shape = calls[row].shape;
  if (shape == VECTOR) {
    check_vector(name, pointer, (unsigned)own[1], calls[row].access);
  } else if (shape == MESSAGE) {
    if (!can_read(name, message, sizeof *message)) return;
    check_vector(name, message->msg_iov, message->msg_iovlen, calls[row].access);
  } else if (shape == PATH || ((unsigned)own[1] && (shape == BUFFER || own[2]))) {
    check(name, pointer, calls[row].access);
  }
}
