/* Everything that one report says, before it is put into words or JSON. */
#ifndef OSCAR_REPORT_FINDING_H
#define OSCAR_REPORT_FINDING_H

#include "base/text.h"
#include "report/report.h"
#include "report/unwind.h"

struct finding {
  const char *kind;
  struct text message;
  uintptr_t address;
  enum access access;
  struct object object;
  bool survived; /* the process goes on */

  const char *event; /* what the thread with this stack did; NULL if it only found the error */
  int thread;
  struct stack stack;
  struct object_past past;
  struct text suppression;
};

#endif
