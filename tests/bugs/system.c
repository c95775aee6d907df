/* Bugs that involve threads, processes, signals and the kernel. */
#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bug.h"

static void run_thread(void *(*function)(void *), void *argument) {
  pthread_t thread;
  require(pthread_create(&thread, NULL, function, argument) == 0);
  require(pthread_join(thread, NULL) == 0);
}

struct connection {
  int descriptor, requests;
  void (*on_event)(struct connection *);
};

static void count_request(struct connection *connection) {
  connection->requests++;
}

/* callback_after_close: use-after-free, read, 16 bytes */
PROGRAM(callback_after_close) {
  int loop = epoll_create1(0), ends[2];
  require(loop >= 0 && pipe(ends) == 0 && write(ends[1], "x", 1) == 1);
  struct connection *connection = malloc(sizeof *connection); /* allocation */
  *connection = (struct connection){dup(ends[0]), 0, count_request};
  struct epoll_event event = {EPOLLIN, {connection}};
  require(epoll_ctl(loop, EPOLL_CTL_ADD, connection->descriptor, &event) == 0);

  /* Closing a descriptor that has a duplicate leaves it in the set. */
  if (FIXED) require(epoll_ctl(loop, EPOLL_CTL_DEL, connection->descriptor, NULL) == 0);
  close(connection->descriptor);
  free(connection); /* free */
  if (epoll_wait(loop, &event, 1, 0) == 1) {
    struct connection *ready = event.data.ptr;
    ready->on_event(ready); /* use */
  }
}

/* freed_by_a_worker: use-after-free, read, 24 bytes */
struct job {
  long id, argument, status;
};

static void *run_job(void *argument) {
  struct job *job = argument;
  job->status = 1;
  if (!FIXED) free(job); /* free */
  return NULL;
}

PROGRAM(freed_by_a_worker) {
  struct job *job = calloc(1, sizeof *job); /* allocation */
  run_thread(run_job, job);
  print_number(job->status); /* use */
  if (FIXED) free(job);
}

/* thread_specific_result: use-after-free, read, 100 bytes */
static void drop_message(void *message) {
  if (!FIXED) free(message); /* free */
  print_number(0);
}

static void *format_error(void *result) {
  pthread_key_t key;
  char *message = calloc(1, 100); /* allocation */
  require(pthread_key_create(&key, drop_message) == 0 && pthread_setspecific(key, message) == 0);
  return *(char **)result = message;
}

PROGRAM(thread_specific_result) {
  char *message;
  run_thread(format_error, &message);
  print_number(message[0]); /* use */
  free(message);
}

/* unlock_after_destroy: use-after-free, read, 48 bytes */
struct session {
  pthread_mutex_t lock;
  long users;
};

PROGRAM(unlock_after_destroy) {
  struct session *session = malloc(sizeof *session); /* allocation */
  *session = (struct session){PTHREAD_MUTEX_INITIALIZER, 1};
  pthread_mutex_lock(&session->lock);
  int last = --session->users == 0;
  if (last && !FIXED) free(session);                  /* free */
  require(pthread_mutex_unlock(&session->lock) == 0); /* use */
  if (last && FIXED) free(session);
}

/* fork_child: use-after-free, read, 24 bytes */
PROGRAM(fork_child) {
  struct job *job = calloc(1, sizeof *job); /* allocation */
  publish(job);
  if (!FIXED) free(job); /* free */
  pid_t child = fork();
  if (child == 0) exit((int)job->argument); /* use */
  int status;
  require(waitpid(child, &status, 0) == child);
  if (WIFSIGNALED(status)) raise(WTERMSIG(status));
  free(job);
}

/* signal_handler: use-after-free, write, 16 bytes */
static struct connection *volatile current;

static void on_timeout(int signal) {
  struct connection *connection = current;
  if (connection) connection->requests = -signal; /* use */
}

PROGRAM(signal_handler) {
  struct sigaction action = {.sa_handler = on_timeout};
  sigfillset(&action.sa_mask);
  require(sigaction(SIGALRM, &action, NULL) == 0);
  current = calloc(1, sizeof *current); /* allocation */
  free(current);                        /* free */
  if (FIXED) current = NULL;
  raise(SIGALRM);
}

/* signals_blocked: use-after-free, write, 24 bytes */
static void *finish_job(void *job) {
  ((struct job *)job)->status = 1; /* use */
  return NULL;
}

PROGRAM(signals_blocked) {
  sigset_t all;
  sigfillset(&all);
  require(pthread_sigmask(SIG_BLOCK, &all, NULL) == 0);
  struct job *job = calloc(1, sizeof *job); /* allocation */
  if (!FIXED) free(job);                    /* free */
  run_thread(finish_job, job);
  if (FIXED) free(job);
}

/* own_crash_handler: use-after-free, read, 24 bytes */
static void leave_quietly(int signal) {
  _exit(signal);
}

PROGRAM(own_crash_handler) {
  require(signal(SIGSEGV, leave_quietly) != SIG_ERR);
  struct job *job = calloc(1, sizeof *job); /* allocation */
  publish(job);
  if (!FIXED) free(job); /* free */
  print_number(job->id); /* use */
  if (FIXED) free(job);
}

/* exit_handler: use-after-free, read, 24 bytes */
static struct job *totals;

static void print_totals(void) {
  if (totals) print_number(totals->status); /* use */
}

PROGRAM(exit_handler) {
  publish(totals = calloc(1, sizeof *totals)); /* allocation */
  require(atexit(print_totals) == 0);
  free(totals); /* free */
  if (FIXED) totals = NULL;
  publish(&totals);
}

/* entry_after_closedir: use-after-free, read, 32816 bytes */
PROGRAM(entry_after_closedir) {
  DIR *folder = opendir("/proc/self"); /* allocation */
  require(folder != NULL);
  const struct dirent *entry = readdir(folder);
  if (!FIXED) closedir(folder);   /* free */
  print_number(entry->d_name[0]); /* use */
  if (FIXED) closedir(folder);
}

/* closed_stream: use-after-free, read, 472 bytes */
PROGRAM(closed_stream) {
  FILE *log = fopen("/dev/null", "w"); /* allocation */
  require(log != NULL);
  if (!FIXED) fclose(log);                 /* free */
  fprintf(log, "status %d\n", input(200)); /* use */
  require(!FIXED || fclose(log) == 0);
  print_number(0);
}

/* sent_buffer: use-after-free, read (passed to write), 512 bytes */
PROGRAM(sent_buffer) {
  int ends[2];
  require(pipe(ends) == 0);
  char *reply = calloc(1, 512);             /* allocation */
  if (!FIXED) free(reply);                  /* free */
  print_number(write(ends[1], reply, 512)); /* use */
  if (FIXED) free(reply);
}

/* receive_buffer: use-after-free, write (passed to recv), 1500 bytes */
PROGRAM(receive_buffer) {
  int ends[2];
  require(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends) == 0 && send(ends[1], "ping", 4, 0) == 4);
  char *packet = malloc(1500);                  /* allocation */
  if (!FIXED) free(packet);                     /* free */
  print_number(recv(ends[0], packet, 1500, 0)); /* use */
  if (FIXED) free(packet);
}

/* gathered_body: use-after-free, read (passed to writev), 5 bytes */
PROGRAM(gathered_body) {
  struct iovec parts[] = {{"head ", 5}, {strdup("body"), 4}}; /* allocation */
  if (!FIXED) free(parts[1].iov_base);                        /* free */
  print_number(writev(STDOUT_FILENO, parts, 2));              /* use */
  if (FIXED) free(parts[1].iov_base);
}

/* freed_path: use-after-free, read (passed to open), 10 bytes */
PROGRAM(freed_path) {
  char *path = strdup("/dev/null");   /* allocation */
  if (!FIXED) free(path);             /* free */
  print_number(open(path, O_RDONLY)); /* use */
  if (FIXED) free(path);
}

/* stream_buffer: use-after-free, read (passed to fwrite), 300 bytes */
PROGRAM(stream_buffer) {
  char *record = calloc(1, 300);                      /* allocation */
  if (!FIXED) free(record);                           /* free */
  print_number((long)fwrite(record, 100, 3, stdout)); /* use */
  if (FIXED) free(record);
}
