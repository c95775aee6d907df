/* For programs that `oscar cc` or `oscar c++` compiles. These define __OSCAR_BOUNDS__. With any
 * other compiler this header does nothing. */
#ifndef OSCAR_BOUNDS_H
#define OSCAR_BOUNDS_H

/* Put before a function, this leaves out its bounds checks. The functions that it calls keep
 * theirs. */
#ifdef __OSCAR_BOUNDS__
#define OSCAR_UNCHECKED __attribute__((disable_sanitizer_instrumentation))
#else
#define OSCAR_UNCHECKED
#endif

#endif
