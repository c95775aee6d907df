/* Intrusive lists that are empty when all zero. The caller does the locking. */
#ifndef OSCAR_BASE_LIST_H
#define OSCAR_BASE_LIST_H

#include "base/common.h"

struct link {
  struct link *next;
  struct link **back; /* NULL while on no list */
};

struct list {
  struct link *first;
};

INLINE bool is_linked(const struct link *link) {
  return link->back != NULL;
}

INLINE void list_push(struct list *list, struct link *link) {
  link->next = list->first;
  link->back = &list->first;
  if (link->next) link->next->back = &link->next;
  list->first = link;
}

/* Does nothing to a link that is on no list. */
INLINE void list_remove(struct link *link) {
  if (!link->back) return;
  *link->back = link->next;
  if (link->next) link->next->back = link->back;
  link->back = NULL;
}

INLINE void *list_item(struct link *link, size_t offset) {
  return link ? (char *)link - offset : NULL;
}

#define LIST_FIRST(list, type, member) ((type *)list_item((list)->first, offsetof(type, member)))

/* The body may remove or free `item`, but no other. */
#define LIST_EACH(list, type, member, item)                                                \
  for (type *item = LIST_FIRST(list, type, member), *item##_next = NULL;                   \
       item && (item##_next = list_item(item->member.next, offsetof(type, member)), true); \
       item = item##_next)

#endif
