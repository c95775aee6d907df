#include "stopping/calls.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <threads.h>
#include <unistd.h>

#include "support/memory.h"
#include "support/tasks.h"

/* What _FORTIFY_SOURCE turns the plain calls into. */
int fortified_poll(struct pollfd *, nfds_t, int, size_t) __asm__("__poll_chk");
ssize_t fortified_read(int, void *, size_t, size_t) __asm__("__read_chk");
ssize_t fortified_recv(int, void *, size_t, size_t, int) __asm__("__recv_chk");
char *fortified_fgets(char *, size_t, int, FILE *) __asm__("__fgets_chk");

#define NAP (&(struct timespec){0, NAP_MS * 1000000L})
#define NAP_US (&(struct timeval){0, NAP_MS * 1000L})
#define BULK (256 * KIB)

static int silent;   /* a socket with a receive timeout, to which nothing is sent */
static int stuffed;  /* a socket with a send timeout, which is full */
static int listener; /* with a timeout, and no clients */
static int poller;
static int drained; /* a socket that is read slowly */
static int flowing; /* a socket that is written slowly */
static int zeros;
static sem_t never_posted;
static sigset_t never_sent;
static char *bulk;

static __thread char *buffer; /* on the heap, where a careless fork would cause EFAULT */
static __thread FILE *stream;

static FILE *stream_on(int descriptor, const char *access) {
  if (stream == NULL) {
    stream = fdopen(dup(descriptor), access);
    CHECK(stream != NULL);
  }
  clearerr(stream);
  return stream;
}

static const struct timespec *deadline(clockid_t clock) {
  static __thread struct timespec time;
  CHECK_EQ(clock_gettime(clock, &time), 0);
  time.tv_nsec += NAP->tv_nsec;
  time.tv_sec += time.tv_nsec / 1000000000;
  time.tv_nsec %= 1000000000;
  return &time;
}

static int wait_on_condition(void) {
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
  CHECK_EQ(pthread_mutex_lock(&mutex), 0);
  return pthread_cond_timedwait(&condition, &mutex, deadline(CLOCK_REALTIME));
}

#define SILENT_STREAM stream_on(silent, "r")
#define ONE_BYTE (&(struct iovec){buffer, 1})
#define MESSAGE (&(struct msghdr){.msg_iov = ONE_BYTE, .msg_iovlen = 1})
#define EVENT ((struct epoll_event *)buffer)
#define FAILS(call, error) ((call) == -1 && errno == (error))
#define RUNS_DRY(call, result) ((call) == (result) && errno == EAGAIN)

#define CALLS(X)                                                                                   \
  X(nanosleep, true, nanosleep(NAP, NULL) == 0)                                                    \
  X(clock_nanosleep, true, clock_nanosleep(CLOCK_MONOTONIC, 0, NAP, NULL) == 0)                    \
  X(usleep, true, usleep(NAP_MS * 1000) == 0)                                                      \
  X(thrd_sleep, true, thrd_sleep(NAP, NULL) == 0)                                                  \
  X(sleep, true, sleep(1) == 0)                                                                    \
  X(poll, true, poll(NULL, 0, NAP_MS) == 0)                                                        \
  X(fortified_poll, true, fortified_poll(NULL, 0, NAP_MS, 0) == 0)                                 \
  X(ppoll, true, ppoll(NULL, 0, NAP, &never_sent) == 0)                                            \
  X(select, true, select(0, NULL, NULL, NULL, NAP_US) == 0)                                        \
  X(pselect, true, pselect(0, NULL, NULL, NULL, NAP, &never_sent) == 0)                            \
  X(epoll_wait, true, epoll_wait(poller, EVENT, 1, NAP_MS) == 0)                                   \
  X(epoll_pwait, true, epoll_pwait(poller, EVENT, 1, NAP_MS, &never_sent) == 0)                    \
  X(epoll_pwait2, true, epoll_pwait2(poller, EVENT, 1, NAP, NULL) == 0)                            \
  X(sigtimedwait, true, FAILS(sigtimedwait(&never_sent, NULL, NAP), EAGAIN))                       \
  X(sem_timedwait, true, FAILS(sem_timedwait(&never_posted, deadline(CLOCK_REALTIME)), ETIMEDOUT)) \
  X(sem_clockwait, true,                                                                           \
    FAILS(sem_clockwait(&never_posted, CLOCK_MONOTONIC, deadline(CLOCK_MONOTONIC)), ETIMEDOUT))    \
  X(pthread_cond_timedwait, true, wait_on_condition() == ETIMEDOUT)                                \
  X(syscall_futex, true, FAILS(syscall(SYS_futex, buffer, FUTEX_WAIT_PRIVATE, 0, NAP), ETIMEDOUT)) \
  X(syscall_nanosleep, true, syscall(SYS_nanosleep, NAP, NULL) == 0)                               \
  X(accept, false, RUNS_DRY(accept(listener, NULL, NULL), -1))                                     \
  X(accept4, false, RUNS_DRY(accept4(listener, NULL, NULL, 0), -1))                                \
  X(read, false, RUNS_DRY(read(silent, buffer, 1), -1))                                            \
  X(fortified_read, false, RUNS_DRY(fortified_read(silent, buffer, 1, 1), -1))                     \
  X(readv, false, RUNS_DRY(readv(silent, ONE_BYTE, 1), -1))                                        \
  X(recv, false, RUNS_DRY(recv(silent, buffer, 1, 0), -1))                                         \
  X(fortified_recv, false, RUNS_DRY(fortified_recv(silent, buffer, 1, 1, 0), -1))                  \
  X(recvfrom, false, RUNS_DRY(recvfrom(silent, buffer, 1, 0, NULL, NULL), -1))                     \
  X(recvmsg, false, RUNS_DRY(recvmsg(silent, MESSAGE, 0), -1))                                     \
  X(send, false, RUNS_DRY(send(stuffed, buffer, 1, 0), -1))                                        \
  X(sendmsg, false, RUNS_DRY(sendmsg(stuffed, MESSAGE, 0), -1))                                    \
  X(fgetc, false, RUNS_DRY(fgetc(SILENT_STREAM), EOF))                                             \
  X(fgets, false, RUNS_DRY(fgets(buffer, 9, SILENT_STREAM), NULL))                                 \
  X(fortified_fgets, false, RUNS_DRY(fortified_fgets(buffer, 9, 9, SILENT_STREAM), NULL))          \
  X(fread, false, RUNS_DRY(fread(buffer, 1, 9, SILENT_STREAM), 0))                                 \
  X(fscanf, false, RUNS_DRY(fscanf(SILENT_STREAM, "%c", buffer), EOF))                             \
  X(getline, false, RUNS_DRY(getline(&buffer, &(size_t){64}, SILENT_STREAM), -1))                  \
  X(long_write, false, write(drained, bulk, BULK) == BULK)                                         \
  X(long_writev, false, writev(drained, &(struct iovec){bulk, BULK}, 1) == BULK)                   \
  X(long_fwrite, false, fwrite(bulk, 1, BULK, stream_on(drained, "w")) == BULK)                    \
  X(long_recv, false, recv(flowing, buffer, 64, MSG_WAITALL) == 64 && holds(buffer, 64, 'f'))      \
  X(long_read, false, read(zeros, bulk, BULK) == BULK && usleep(500) == 0)                         \
  X(long_getrandom, false, getrandom(bulk, BULK, 0) == BULK && usleep(500) == 0)

#define DEFINE(name, naps, undisturbed)               \
  static bool make_##name(void) {                     \
    buffer = buffer != NULL ? buffer : filled(64, 0); \
    return undisturbed;                               \
  }
CALLS(DEFINE)

#define ROW(name, naps, undisturbed) {#name, make_##name, naps},
const struct call calls[] = {CALLS(ROW)};
const unsigned call_count = COUNT(calls);

static int far_ends[2];

static int socket_with(int timeout, int *far_end) {
  int ends[2];
  CHECK_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
  CHECK(timeout == 0 || setsockopt(ends[0], SOL_SOCKET, timeout, NAP_US, sizeof *NAP_US) == 0);
  *far_end = ends[1];
  return ends[0];
}

__attribute__((noreturn)) static void *serve_far_ends(UNUSED void *unused) {
  static char sink[BULK];
  for (;;) {
    CHECK(recv(far_ends[0], sink, sizeof sink, MSG_DONTWAIT) > 0 || errno == EAGAIN);
    CHECK(send(far_ends[1], "ffffffff", 8, MSG_DONTWAIT) == 8 || errno == EAGAIN);
    sleep_ms(2);
  }
}

void prepare_calls(void) {
  int idle_end = -1;
  silent = socket_with(SO_RCVTIMEO, &idle_end);
  stuffed = socket_with(SO_SNDTIMEO, &idle_end);
  while (send(stuffed, "", 1, MSG_DONTWAIT) == 1) {
  }
  drained = socket_with(0, &far_ends[0]);
  flowing = socket_with(0, &far_ends[1]);

  const struct sockaddr unnamed = {.sa_family = AF_UNIX};
  listener = socket(AF_UNIX, SOCK_STREAM, 0);
  CHECK(bind(listener, &unnamed, sizeof unnamed.sa_family) == 0 && listen(listener, 1) == 0);
  CHECK_EQ(setsockopt(listener, SOL_SOCKET, SO_RCVTIMEO, NAP_US, sizeof *NAP_US), 0);

  poller = epoll_create1(0);
  zeros = open("/dev/zero", O_RDONLY);
  CHECK(poller >= 0 && zeros >= 0 && sem_init(&never_posted, 0, 0) == 0);
  CHECK(sigemptyset(&never_sent) == 0 && sigaddset(&never_sent, SIGUSR2) == 0);
  bulk = filled(BULK, 'b');
  start_thread(serve_far_ends, NULL);
}
