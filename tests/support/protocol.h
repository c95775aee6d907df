/* What the harness and its subjects tell each other. */
#ifndef OSCAR_TESTS_SUPPORT_PROTOCOL_H
#define OSCAR_TESTS_SUPPORT_PROTOCOL_H

/* Environment variables: what must serve the subject's heap. */
#define SUBJECT_ROUTE "SUBJECT_ROUTE" /* preload, libc or control; unset accepts either route */
#define SUBJECT_MODE "SUBJECT_MODE"   /* trap, batch, quarantine or none; unset means trap */

/* Lines on stdout. */
#define SUBJECT_STARTED "started\n"   /* the right allocator is in place */
#define SUBJECT_ANNOUNCES "address: " /* followed by the address that a report will name */
#define SUBJECT_SIZE "size: "         /* followed by the size that a report will name */

enum { SUBJECT_SKIPPED = 77 }; /* exit status */

#endif
