#include "fault/bounds_text.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>

#include "fault/bounds.h"

/* In this file `width` is the size of a character, and lengths count characters. */

INLINE void check(const void *text, size_t length, size_t width, enum access access) {
  bounds_check((uintptr_t)text, (uintptr_t)text, length * width, access);
}

/* Of a string whose first character is about to be used. SIZE_MAX outside the heap. */
INLINE size_t room_of(const void *text, size_t width, enum access access) {
  int64_t reach = bounds_reach((uintptr_t)text);
  if (!reach) check(text, 1, width, access);
  return !reach || reach == BOUNDS_ENDLESS ? SIZE_MAX : (size_t)(reach - 1) / width;
}

INLINE size_t length_within(const void *text, size_t limit, size_t width) {
  limit = min_size(limit, BOUNDS_ENDLESS / width);
  return width == 1 ? strnlen(text, limit) : wcsnlen(text, limit);
}

INLINE size_t checked_length(const void *text, size_t room, size_t limit, size_t width) {
  size_t length = length_within(text, min_size(room, limit), width);
  if (length == room && room < limit) check(text, room + 1, width, ACCESS_READ);
  return length;
}

INLINE bool fills_with_terminator(const void *text, size_t room, size_t width) {
  return room &&
         (width == 1 ? !((const char *)text)[room - 1] : !((const wchar_t *)text)[room - 1]);
}

INLINE void scan(const void *text, size_t limit, size_t width) {
  size_t room = room_of(text, width, ACCESS_READ);
  if (room < limit) checked_length(text, room, limit, width);
}

INLINE void copy(const void *to, const void *from, size_t limit, size_t width, bool append) {
  size_t room = room_of(to, width, ACCESS_WRITE);
  size_t kept = append && room != SIZE_MAX ? checked_length(to, room, SIZE_MAX, width) : 0;
  size_t added = limit ? checked_length(from, room_of(from, width, ACCESS_READ), limit, width) : 0;
  if (kept + added < room) return;
  bounds_check((uintptr_t)to, (uintptr_t)to + kept * width, (added + 1) * width, ACCESS_WRITE);
}

INLINE bool are_alike(const void *a, const void *b, size_t length, size_t width, bool caseless) {
  if (width == 1) return (caseless ? strncasecmp : strncmp)(a, b, length) == 0;
  return (caseless ? wcsncasecmp : wcsncmp)(a, b, length) == 0;
}

INLINE void compare(const void *a, const void *b, size_t limit, size_t width, bool caseless) {
  size_t room_a = room_of(a, width, ACCESS_READ), room_b = room_of(b, width, ACCESS_READ);
  size_t room = min_size(room_a, room_b);
  const void *shorter = room_a <= room_b ? a : b;
  if (room >= limit || fills_with_terminator(shorter, room, width)) return;
  if (are_alike(a, b, room, width, caseless)) checked_length(shorter, room, limit, width);
}

INLINE void check_use(enum bounds_text use, const void *a, const void *b, size_t limit,
                      size_t width) {
  if (use == BOUNDS_COPY || use == BOUNDS_APPEND) {
    copy(a, b, limit, width, use == BOUNDS_APPEND);
  } else if (!limit) {
    return;
  } else if (use == BOUNDS_COMPARE || use == BOUNDS_COMPARE_CASELESS) {
    compare(a, b, limit, width, use == BOUNDS_COMPARE_CASELESS);
  } else if (use != BOUNDS_SCAN && b) {
    check(a, (size_t)((const char *)b - (const char *)a) + width, 1, ACCESS_READ);
  } else if (use == BOUNDS_SEARCHED_MEMORY) {
    check(a, limit, width, ACCESS_READ);
  } else {
    scan(a, limit, width);
  }
}

void bounds_text_check(unsigned use, const void *a, const void *b, size_t limit) {
  if (use & BOUNDS_WIDE) {
    check_use(use - BOUNDS_WIDE, a, b, limit, sizeof(wchar_t));
  } else {
    check_use(use, a, b, limit, 1);
  }
}

void bounds_text_check_format(char *to, size_t limit, const char *format, va_list arguments) {
  if (!limit || limit <= room_of(to, 1, ACCESS_WRITE)) return;
  int saved = errno;
  va_list copied;
  va_copy(copied, arguments);
  int length = vsnprintf(NULL, 0, format, copied);
  va_end(copied);
  errno = saved;
  if (length >= 0) check(to, min_size((size_t)length + 1, limit), 1, ACCESS_WRITE);
}
