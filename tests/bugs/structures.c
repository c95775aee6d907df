/* Data structures in C that outlive their parts. */
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bug.h"

struct node {
  long value;
  struct node *next;
};

/* list_teardown: use-after-free, read, 16 bytes */
PROGRAM(list_teardown) {
  struct node *head = NULL;
  for (int i = input(3); i; i--) {
    struct node *node = malloc(sizeof *node); /* allocation */
    *node = (struct node){i, head};
    head = node;
  }
  publish(head);
  for (struct node *node = head, *next; node; node = next) {
    if (FIXED) next = node->next;
    free(node);                    /* free */
    if (!FIXED) next = node->next; /* use */
  }
}

/* stale_tail: use-after-free, write, 16 bytes */
struct queue {
  struct node *head, **tail;
};

static void enqueue(struct queue *queue, long value) {
  struct node *node = calloc(1, sizeof *node); /* allocation */
  node->value = value;
  *queue->tail = node; /* use */
  queue->tail = &node->next;
}

static void dequeue(struct queue *queue) {
  struct node *node = queue->head;
  queue->head = node->next;
  if (FIXED && !queue->head) queue->tail = &queue->head;
  free(node); /* free */
}

PROGRAM(stale_tail) {
  struct queue queue = {NULL, &queue.head};
  for (int i = input(2); i; i--) {
    enqueue(&queue, i);
    publish(&queue);
    dequeue(&queue);
  }
}

/* grown_buffer: use-after-free, write, 16 bytes */
PROGRAM(grown_buffer) {
  char *buffer = malloc(16); /* allocation */
  char *cursor = buffer + sprintf(buffer, "id=%d", input(7));
  size_t used = cursor - buffer;
  buffer = realloc(buffer, 24); /* free */
  if (FIXED) cursor = buffer + used;
  *cursor = ';'; /* use */
  publish(buffer);
  free(buffer);
}

/* shrunk_array: use-after-free, read, 400 bytes */
PROGRAM(shrunk_array) {
  int *samples = calloc(100, sizeof *samples); /* allocation */
  publish(samples);
  int *trimmed = realloc(samples, input(99) * sizeof *samples); /* free */
  print_number((FIXED ? trimmed : samples)[10]);                /* use */
  free(trimmed);
}

/* interpreter_stack: use-after-free, write, 32 bytes */
struct machine {
  long *stack;
  int top, capacity;
};

static long push(struct machine *machine, long value) {
  if (machine->top == machine->capacity) {
    machine->capacity *= 2;
    machine->stack = realloc(machine->stack, machine->capacity * sizeof(long)); /* free */
  }
  return machine->stack[machine->top++] = value;
}

PROGRAM(interpreter_stack) {
  struct machine machine = {malloc(4 * sizeof(long)), 1, 4}; /* allocation */
  long *result = &machine.stack[0], sum = 0;
  for (int i = input(5); i; i--) sum += push(&machine, i);
  if (FIXED) result = &machine.stack[0];
  *result = sum; /* use */
  publish(&machine);
  free(machine.stack);
}

/* missing_reference: use-after-free, read, 40 bytes */
struct texture {
  int references, width;
  char name[32];
};

static void unreference(struct texture *texture) {
  if (--texture->references == 0) free(texture); /* free */
}

PROGRAM(missing_reference) {
  struct texture *loaded = malloc(sizeof *loaded); /* allocation */
  *loaded = (struct texture){1, 640, "grass"};
  struct texture *shown = loaded;
  shown->references += FIXED;
  publish(shown);
  unreference(loaded);
  print_number(shown->width); /* use */
  if (FIXED) free(shown);
}

/* evicted_entry: use-after-free, read, 9 bytes */
static const char *cached_name(int id) {
  static char *slots[4];
  char name[16];
  snprintf(name, sizeof name, "user%04d", id);
  free(slots[id % 4]);                 /* free */
  return slots[id % 4] = strdup(name); /* allocation */
}

PROGRAM(evicted_entry) {
  const char *names[2];
  for (int i = 0; i < input(2); i++) names[i] = cached_name(FIXED ? i : 4 * i);
  print_number(strcmp(names[0], names[1])); /* use */
}

/* token_of_a_line: use-after-free, read, 14 bytes */
PROGRAM(token_of_a_line) {
  char *line = strdup("port = 8080 \r"); /* allocation */
  char *value = strchr(line, '=') + 1;
  if (FIXED) value = strdupa(value);
  free(line);                            /* free */
  print_number(strtol(value, NULL, 10)); /* use */
}

/* logged_after_free: use-after-free, read, 12 bytes */
PROGRAM(logged_after_free) {
  char *path;
  require(asprintf(&path, "job-%d.log", input(123)) == 11); /* allocation */
  if (FIXED) printf("removed %20s\n", path);
  free(path);                                 /* free */
  if (!FIXED) printf("removed %20s\n", path); /* use */
}

/* key_in_a_tree: use-after-free, read, 8 bytes */
static int compare_keys(const void *left, const void *right) {
  return (int)(*(const long *)left - *(const long *)right); /* use */
}

PROGRAM(key_in_a_tree) {
  void *tree = NULL;
  long *key = malloc(sizeof *key), wanted = 5; /* allocation */
  *key = 5;
  require(tsearch(key, &tree, compare_keys) != NULL);
  if (FIXED) tdelete(key, &tree, compare_keys);
  free(key); /* free */
  print_number(tfind(&wanted, &tree, compare_keys) != NULL);
}

/* wiped_too_late: use-after-free, write, 64 bytes */
PROGRAM(wiped_too_late) {
  char *secret = calloc(1, 64); /* allocation */
  publish(secret);
  if (FIXED) explicit_bzero(secret, input(64));
  free(secret);                                  /* free */
  if (!FIXED) explicit_bzero(secret, input(64)); /* use */
  print_number(0);
}

/* large_frame: use-after-free, read, 8294400 bytes */
PROGRAM(large_frame) {
  unsigned(*frame)[1920] = calloc(1080, sizeof *frame); /* allocation */
  const unsigned *row = frame[input(700)];
  publish(frame);
  if (!FIXED) free(frame); /* free */
  print_number(row[12]);   /* use */
  if (FIXED) free(frame);
}

/* aligned_block: use-after-free, write, 8192 bytes */
PROGRAM(aligned_block) {
  void *block = NULL;
  require(posix_memalign(&block, 4096, 8192) == 0); /* allocation */
  char *checksum = (char *)block + 8191;
  publish(block);
  if (!FIXED) free(block); /* free */
  *checksum = 1;           /* use */
  publish(checksum);
  if (FIXED) free(block);
}

/* long_after: use-after-free, read, 48 bytes */
PROGRAM(long_after) {
  long *settings = calloc(6, sizeof *settings); /* allocation */
  publish(settings);
  if (!FIXED) free(settings); /* free */
  for (int request = 0; request < 20000; request++) {
    long *scratch = malloc(48);
    publish(scratch);
    free(scratch);
  }
  print_number(settings[2]); /* use */
  if (FIXED) free(settings);
}
