/* Calls of free that are wrong in themselves. */
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include "bug.h"

/* error_path: double-free, is a freed object, 256 bytes */
static int parse_header(char *packet) {
  if (packet[0] == 'H') return 0;
  if (!FIXED) free(packet); /* free */
  return -1;
}

PROGRAM(error_path) {
  char *packet = calloc(1, 256); /* allocation */
  publish(packet);
  print_number(parse_header(packet));
  free(packet); /* use */
  print_number(0);
}

/* shallow_copy: double-free, is a freed object, 6 bytes */
struct account {
  char *owner;
  long balance;
};

PROGRAM(shallow_copy) {
  struct account account = {strdup("alice"), 10}; /* allocation */
  struct account backup = account;
  if (FIXED) backup.owner = strdup(account.owner);
  publish(&backup);
  free(account.owner); /* free */
  free(backup.owner);  /* use */
}

/* realloc_to_nothing: double-free, is a freed object, 80 bytes */
PROGRAM(realloc_to_nothing) {
  char *rows = calloc(10, 8); /* allocation */
  publish(rows);
  char *resized = realloc(rows, input(0) + FIXED); /* free */
  if (!resized) free(rows);                        /* use */
  print_number(resized != NULL);
  free(resized);
}

/* grown_after_reset: double-free, is a freed object, 32 bytes */
PROGRAM(grown_after_reset) {
  char *text = calloc(1, 32); /* allocation */
  publish(text);
  free(text); /* free */
  if (FIXED) text = NULL;
  text = realloc(text, 64); /* use */
  publish(text);
  free(text);
}

/* cleanup_after_a_jump: double-free, is a freed object, 128 bytes */
PROGRAM(cleanup_after_a_jump) {
  static jmp_buf on_error;
  static char *row;
  if (setjmp(on_error)) {
    free(row); /* use */
    print_number(-1);
    return;
  }
  publish(row = malloc(128)); /* allocation */
  free(row);                  /* free */
  if (FIXED) row = NULL;
  longjmp(on_error, 1);
}

/* trimmed_string: invalid-free, is 3 bytes into a live object, 9 bytes */
PROGRAM(trimmed_string) {
  char *copy = strdup("   value"); /* allocation */
  publish(copy);
  char *word = copy + strspn(copy, " ");
  free(FIXED ? copy : word); /* use */
  print_number(0);
}

/* embedded_link: invalid-free, is 16 bytes into a live object, 24 bytes */
struct timer {
  long due, period;
  struct link {
    struct link *next;
  } link;
};

PROGRAM(embedded_link) {
  struct timer *timer = calloc(1, sizeof *timer); /* allocation */
  struct link *pending = &timer->link;
  publish(pending);
  free(FIXED ? (void *)timer : pending); /* use */
  print_number(0);
}

/* row_of_a_freed_table: invalid-free, is 40 bytes into a freed object, 120 bytes */
PROGRAM(row_of_a_freed_table) {
  int *rows[3] = {calloc(30, sizeof(int))}; /* allocation */
  for (int i = 1; i < 3; i++) rows[i] = rows[0] + 10 * i;
  publish(rows);
  free(rows[0]);             /* free */
  if (!FIXED) free(rows[1]); /* use */
}
