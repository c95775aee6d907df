/* Frees each node of a list, and then reads its link. */
#include <stdio.h>
#include <stdlib.h>

enum { NODES = 1000 };

struct node {
  long value;
  struct node *next;
};

__attribute__((noinline)) static struct node *make_node(long value, struct node *next) {
  struct node *node = malloc(sizeof *node);
  if (node == NULL) {
    abort();
  }
  *node = (struct node){value, next};
  return node;
}

int main(void) {
  struct node *list = NULL;
  for (long value = 1; value <= NODES; value++) {
    list = make_node(value, list);
  }
  long sum = 0;
  for (struct node *node = list; node != NULL; node = node->next) {
    sum += node->value;
    free(node);
  }
  return printf("sum %ld\n", sum) < 0;
}
