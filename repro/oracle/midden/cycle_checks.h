// The checks on a cycle that go beyond the shape of the graph. All require a GraphCheck's notes.

#pragma once

#include <cstdint>

#include "repro/oracle/midden/address_book.h"
#include "repro/oracle/midden/recount.h"

namespace midden::repro {

struct FinishedCycle {
  const HeapSettings& settings;
  const Graph& graph;
  const CycleHeading& heading;
  const HeapSnapshot& heap;
  const Recount& count;
};

// What may move and what must, and what is young and what old.
void check_placement(const FinishedCycle& cycle);
// Each term of byte conservation, and the heap's totals.
void check_accounts(const FinishedCycle& cycle);

}  // namespace midden::repro
