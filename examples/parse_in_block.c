/* Parses an order with json-c inside a safe block, and uses the result outside it.
 *
 *   echo '{"customer": "alice", "items": ["tea", "jam"]}' |
 *     oscar run --mode blocks -- parse_in_block [--dangle | --copy-out]
 *
 * --dangle uses a string that it borrowed from the tree after freeing the tree, which Oscar stops.
 * --copy-out takes only a copy out of the block, and so also runs with isolate=1. */
#include <err.h>
#include <json-c/json.h>
#include <oscar/safe_block.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

static json_object *parse_order(void) {
  OSCAR_SAFE_BLOCK_ENTER();
  json_object *order = json_object_from_fd(STDIN_FILENO);
  OSCAR_SAFE_BLOCK_EXIT();
  if (!order) errx(EXIT_FAILURE, "the input is not JSON");
  return order;
}

static json_object *member(const json_object *order, const char *name, json_type type) {
  json_object *value = json_object_object_get(order, name);
  if (!json_object_is_type(value, type)) {
    errx(EXIT_FAILURE, "the order needs a member \"%s\" of type %s", name, json_type_to_name(type));
  }
  return value;
}

static const char *customer_of(const json_object *order) {
  return json_object_get_string(member(order, "customer", json_type_string));
}

static void list_items(bool dangle) {
  json_object *order = parse_order();
  const char *customer = customer_of(order);
  const json_object *items = member(order, "items", json_type_array);
  for (size_t i = 0; i < json_object_array_length(items); i++) {
    printf("%s wants %s\n", customer,
           json_object_to_json_string(json_object_array_get_idx(items, i)));
  }
  json_object_put(order);
  if (dangle) printf("filed under %c\n", customer[0]);
}

static void greet_customer(void) {
  OSCAR_SAFE_BLOCK_ENTER();
  json_object *order = parse_order();
  const char *borrowed = customer_of(order);
  char *customer = oscar_copy_out(borrowed, strlen(borrowed) + 1);
  json_object_put(order);
  OSCAR_SAFE_BLOCK_EXIT();
  if (!customer) err(EXIT_FAILURE, "oscar_copy_out");
  printf("thank you, %s\n", customer);
  free(customer);
}

int main(int argc, char **argv) {
  setlinebuf(stdout);
  if (argc == 1 || (argc == 2 && strcmp(argv[1], "--dangle") == 0)) {
    list_items(argc == 2);
  } else if (argc == 2 && strcmp(argv[1], "--copy-out") == 0) {
    greet_customer();
  } else {
    errx(2, "usage: parse_in_block [--dangle | --copy-out] < ORDER.json");
  }
  return EXIT_SUCCESS;
}
