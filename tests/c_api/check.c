#include "check.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void check_true(bool holds, const char* condition, const char* file, int line) {
  if (holds) return;
  fprintf(stderr, "%s:%d: %s is false\n", file, line, condition);
  _Exit(EXIT_FAILURE);
}

void check_equal(uint64_t actual, uint64_t expected, const char* subject, const char* file,
                 int line) {
  if (actual == expected) return;
  fprintf(stderr, "%s:%d: %s is %" PRIu64 ", not %" PRIu64 "\n", file, line, subject, actual,
          expected);
  _Exit(EXIT_FAILURE);
}

void check_contains(const char* text, const char* part, const char* file, int line) {
  if (text != NULL && strstr(text, part) != NULL) return;
  fprintf(stderr, "%s:%d: \"%s\" lacks \"%s\"\n", file, line, text != NULL ? text : "(null)", part);
  _Exit(EXIT_FAILURE);
}
