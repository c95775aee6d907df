#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bug.h"

enum { PROGRAMS_MAX = 128 };

static struct {
  const char *name;
  void (*run)(void);
} programs[PROGRAMS_MAX];
static size_t count;

void add_program(const char *name, void (*run)(void)) {
  require(count < PROGRAMS_MAX);
  programs[count].name = name;
  programs[count++].run = run;
}

int input(int value) {
  return value;
}

void publish(const void *object) {
  require(object != NULL);
}

void print_number(long number) {
  printf("%ld\n", number);
}

void require(int condition) {
  if (condition) return;
  perror("a step failed");
  exit(EXIT_FAILURE);
}

/* With no argument it lists the programs. */
int main(int argc, char **argv) {
  for (size_t i = 0; i < count; i++) {
    if (argc < 2) {
      puts(programs[i].name);
    } else if (strcmp(argv[1], programs[i].name) == 0) {
      programs[i].run();
      puts("done");
    }
  }
  return 0;
}
