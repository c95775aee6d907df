/* How much protection an object has, from least to most. realloc never lowers it. */
#ifndef OSCAR_HEAP_GRADE_H
#define OSCAR_HEAP_GRADE_H

#include "base/options.h"

enum grade {
  GRADE_PLAIN,   /* none: its memory is reused at once, at the same address */
  GRADE_USUAL,   /* what trap, batch or quarantine mode gives */
  GRADE_BLOCK,   /* a shadow that free revokes at once */
  GRADE_ISOLATED /* the same, behind the protection key */
};

/* That of objects from outside any safe block. */
static inline enum grade grade_of_mode(void) {
  return oscar_options.mode >= MODE_BLOCKS ? GRADE_PLAIN : GRADE_USUAL;
}

#endif
