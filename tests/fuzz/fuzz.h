/* What the fuzz targets share. The sanitizers find bad accesses, and REQUIRE broken promises. */
#ifndef OSCAR_TESTS_FUZZ_FUZZ_H
#define OSCAR_TESTS_FUZZ_FUZZ_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

#define REQUIRE(promise) \
  ((promise) ? (void)0   \
             : (fprintf(stderr, "%s:%d: not %s\n", __FILE__, __LINE__, #promise), abort()))

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A refusal says why, in one line of plain text. */
static inline void require_message(const struct text *error) {
  REQUIRE(error->length && strlen(error->bytes) == error->length);
  for (size_t i = 0; i < error->length; i++) REQUIRE((unsigned char)error->bytes[i] >= ' ');
}

#endif
