/* Owns the checks of libc's string functions, whose extent depends on the strings. They never read
 * past an object, and take no longer than the function itself. Each string is judged by the object
 * that it starts in. They keep errno, and abort with a report. */
#ifndef OSCAR_FAULT_BOUNDS_TEXT_H
#define OSCAR_FAULT_BOUNDS_TEXT_H

#include <stdarg.h>
#include <stddef.h>

/* `use` is an enum bounds_text. */
void bounds_text_check(unsigned use, const void *a, const void *b, size_t limit);

/* Before vsnprintf with the same arguments, which it leaves unread. */
void bounds_text_check_format(char *to, size_t limit, const char *format, va_list arguments);

#endif
