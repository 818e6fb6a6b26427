// Compiles as it is, and not with FIELD defined as any other of the fields.

#include <midden/midden.h>

struct __attribute__((packed)) Awkward {
  midden_word sound;
  uint32_t narrow;
  midden_word misaligned;
  char padding[492];
  midden_word distant;
};

#ifndef FIELD
#define FIELD sound
#endif

_Static_assert(MIDDEN_SLOT(struct Awkward, FIELD) == 1, "the map is a constant");
