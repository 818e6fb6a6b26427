// A program that touches the heap only through paths.h, and checks all that it reads back.

#pragma once

#include "paths.h"

enum Mistake { no_mistake, no_slot_barrier, no_owner_barrier };

struct Classes {
  struct Class box, array, frame;
};

struct Classes create_classes(void);
void destroy_classes(const struct Classes* classes);

// `encoding` must be the heap's, and `rounds` at least 4.
void run_workload(struct Thread* thread, const struct Classes* classes,
                  midden_reference_encoding encoding, uint64_t rounds, enum Mistake mistake);
