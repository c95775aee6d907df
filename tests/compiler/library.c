/* Calls of libc. Each first fits its object exactly, and then gets one that is a character short.
 */
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

#include "compiler/objects.h"

/* TEXT has ten characters with its terminator, and `n` is ten. */
#define TEXT "abcdefghi"
enum { LENGTH = sizeof TEXT };

static char spare[64];
static wchar_t wide_spare[64];

static int format(char *to, size_t limit, const char *text, ...) {
  va_list arguments;
  va_start(arguments, text);
  int length = limit ? vsnprintf(to, limit, text, arguments) : vsprintf(to, text, arguments);
  va_end(arguments);
  return length;
}

/* `p` or `w` is the object. It starts with as much of TEXT as it can hold. */
#define NARROW(X)                                      \
  X(memcpy_to, memcpy(p, text, n))                     \
  X(memcpy_from, memcpy(spare, p, n))                  \
  X(memmove, memmove(p + 1, p, n - 1))                 \
  X(memset, memset(p, 0, n))                           \
  X(memcmp, memcmp(text, p, n))                        \
  X(memchr, memchr(p, 'z', n))                         \
  X(strlen, strlen(p))                                 \
  X(strnlen, strnlen(p, n))                            \
  X(strdup, strdup(p))                                 \
  X(strcpy_to, strcpy(p, text))                        \
  X(strcpy_from, strcpy(spare, p))                     \
  X(stpcpy, stpcpy(p + 2, text + 2))                   \
  X(strncpy, strncpy(p, text + 5, n))                  \
  X(strcat, (p[4] = 0, strcat(p, text + 4)))           \
  X(strncat, (p[4] = 0, strncat(p, text, n - 5)))      \
  X(strcmp, strcmp(text, p))                           \
  X(strncmp, strncmp(p, text, n))                      \
  X(strcasecmp, strcasecmp(p, "ABCDEFGHI"))            \
  X(strchr, strchr(p, 'z'))                            \
  X(strstr, strstr(p, "xyz"))                          \
  X(strspn, strspn(p, text))                           \
  X(sprintf, sprintf(p, "%s%.0f", text + 1, 2.0))      \
  X(snprintf, snprintf(p, n * 9, "%s%d", text + 1, 2)) \
  X(vsprintf, format(p, 0, "%s", text))                \
  X(vsnprintf, format(p, n, "%s%s", text, text))       \
  X(read, read(open("/dev/zero", O_RDONLY), p, n))     \
  X(fwrite, fwrite(p, 2, n / 2, fopen("/dev/null", "w")))

#define WIDE(X)                                   \
  X(wmemcpy, wmemcpy(w, wide, n))                 \
  X(wmemset, wmemset(w, 0, n))                    \
  X(wcslen, wcslen(w))                            \
  X(wcscpy_to, wcscpy(w, wide))                   \
  X(wcscpy_from, wcscpy(wide_spare, w))           \
  X(wcsncpy, wcsncpy(w, wide + 5, n))             \
  X(wcscat, (w[4] = 0, wcscat(w, wide + 4)))      \
  X(wcsncat, (w[4] = 0, wcsncat(w, wide, n - 5))) \
  X(wcscmp, wcscmp(w, wide))                      \
  X(wcschr, wcschr(w, 'z'))                       \
  X(swprintf, swprintf(w, n, L"%ls", wide))

#define DEFINE(name, call)                         \
  static NOINLINE void call_##name(void *object) { \
    UNUSED char *p = object;                       \
    UNUSED wchar_t *w = object;                    \
    const char *text = TEXT;                       \
    const wchar_t *wide = L"" TEXT;                \
    size_t n = LENGTH;                             \
    HIDE(text);                                    \
    HIDE(wide);                                    \
    HIDE(n);                                       \
    KEEP(call);                                    \
  }
// NOLINTBEGIN(bugprone-not-null-terminated-result): the buffers are not used as strings
NARROW(DEFINE)
WIDE(DEFINE)
// NOLINTEND(bugprone-not-null-terminated-result)

static const struct call {
  const char *name;
  void (*run)(void *);
  size_t width;
} calls[] = {
#define NARROW_ROW(name, call) {#name, call_##name, 1},
#define WIDE_ROW(name, call) {#name, call_##name, sizeof(wchar_t)},
    NARROW(NARROW_ROW) WIDE(WIDE_ROW)};

static void *holding_text(size_t length, size_t width) {
  return memcpy(malloc(length * width), width == 1 ? (const void *)TEXT : L"" TEXT, length * width);
}

SCENARIO(library) {
  const struct call *call = NEXT_ROW(calls);
  call->run(holding_text(LENGTH, call->width));
  void *object = holding_text(LENGTH - 1, call->width);
  announce_biased(object);
  call->run(object);
  SURVIVED();
}

SCENARIO(string_in_neighbour) {
  char *neighbour = strdup(TEXT), *object = strdup(TEXT);
  long distance = (long)((uintptr_t)neighbour - (uintptr_t)object);
  HIDE(distance);
  announce_biased(object);
  KEEP(strlen(object + distance));
  SURVIVED();
}

/* Calls that stop before the end of their object, whatever their limit. */
SCENARIO(library_stops_early) {
  char *p = holding_text(4, 1);
  size_t many = 1000, none = 0;
  HIDE(p);
  HIDE(many);
  HIDE(none);
  CHECK_EQ(strnlen(p, 4), 4);
  CHECK(memchr(p, 'd', many) == p + 3);
  CHECK(strncmp(p, "abX", many) > 0);
  CHECK_EQ(strncmp(p + 4, "x", none), 0);
  CHECK(!strcmp(strncpy(spare, p, 4), "abcd"));
  CHECK(!strcmp(strncat(spare, p + 4, none), "abcd"));
  KEEP(memcpy(p + 4, spare, none));
  CHECK_EQ(snprintf(p + 4, none, "%d", 12345), 5);
  CHECK_EQ(snprintf(p, many, "%d", 123), 3);
  CHECK_EQ(snprintf(p, 4, "%zu", many * many), 7);
  CHECK(!strcmp(p, "100"));
}
