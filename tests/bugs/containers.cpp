// References into the standard containers that have been invalidated.
#include <cstdio>
#include <deque>
#include <list>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "bug.h"

/* iterator_invalidation: use-after-free, read, 12 bytes */
PROGRAM(iterator_invalidation) {
  std::vector<int> work{1, 2, 3}; /* allocation */
  if (FIXED) work.reserve(8);
  publish(&work);
  for (auto it = work.begin(), end = work.end(); it != end; ++it) {
    int task = *it;                      /* use */
    if (task == 1) work.push_back(task); /* free */
  }
}

/* reference_to_an_element: use-after-free, write, 32 bytes */
PROGRAM(reference_to_an_element) {
  std::vector<long> totals(4); /* allocation */
  long &first = totals.front();
  totals.resize(input(100));            /* free */
  (FIXED ? totals.front() : first) = 1; /* use */
  publish(&totals);
}

/* erase_while_iterating: use-after-free, read, 40 bytes */
PROGRAM(erase_while_iterating) {
  std::map<int, int> ages;
  for (int i = input(3); i; i--) ages[i] = i; /* allocation */
  for (auto it = ages.begin(); it != ages.end();) {
    ages.erase(FIXED ? it++ : it); /* free */
    if (!FIXED) ++it;              /* use */
  }
}

/* popped_front: use-after-free, read, 24 bytes */
PROGRAM(popped_front) {
  std::list<long> waiting;
  waiting.push_back(input(7)); /* allocation */
  publish(&waiting);
  const long &next = waiting.front();
  if (!FIXED) waiting.pop_front(); /* free */
  print_number(next);              /* use */
}

/* cleared_table: use-after-free, write, 24 bytes */
PROGRAM(cleared_table) {
  std::unordered_map<long, long> hits;
  long *count = &hits[input(404)]; /* allocation */
  hits.clear();                    /* free */
  if (FIXED) count = &hits[404];
  *count = 1; /* use */
  publish(&hits);
}

/* drained_deque: use-after-free, read, 512 bytes */
PROGRAM(drained_deque) {
  std::deque<long> events(100); /* allocation */
  publish(&events);
  const long *oldest = &events.front();
  while (events.size() > 10) events.pop_front(); /* free */
  if (FIXED) oldest = &events.front();
  print_number(*oldest); /* use */
}

/* dangling_string_view: use-after-free, read, 41 bytes */
static std::string Banner() {
  return std::string(input(40), '-'); /* allocation */
}

PROGRAM(dangling_string_view) {
  using Holder = std::conditional_t<FIXED, std::string, std::string_view>;
  const Holder banner = Banner(); /* free */
  print_number(banner[input(3)]); /* use */
}

/* c_str_after_append: use-after-free, read, 23 bytes */
PROGRAM(c_str_after_append) {
  std::string query = "SELECT name FROM users"; /* allocation */
  const char *text = query.c_str();
  query += " WHERE id = 1"; /* free */
  if (FIXED) text = query.c_str();
  require(std::puts(text) >= 0); /* use */
}

/* data_of_a_copy: use-after-free, read, 20 bytes */
struct Reply {
  std::conditional_t<FIXED, const std::vector<int> &, std::vector<int>> codes() const {
    return codes_; /* allocation */
  }
  std::vector<int> codes_;
};

PROGRAM(data_of_a_copy) {
  const Reply reply{std::vector<int>(input(5))};
  const int *codes = reply.codes().data(); /* free */
  publish(codes);
  print_number(codes[2]); /* use */
}
