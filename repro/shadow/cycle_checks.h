// The checks on a cycle that go beyond the shape of the graph. All require check_graph's notes.

#pragma once

#include <cstdint>

#include "repro/shadow/graph.h"
#include "repro/shadow/recount.h"

namespace midden::repro {

struct FinishedCycle {
  const HeapSettings& settings;
  const Graph& graph;
  const CycleHeading& heading;
  const HeapSighting& heap;
  const Recount& count;
};

// What may move and what must, and what is young and what old.
void check_placement(const FinishedCycle& cycle);
void check_ids(const FinishedCycle& cycle);
void check_destructors(const Graph& graph, std::vector<std::uint64_t> destroyed);
// Each term of byte conservation, and the heap's totals.
void check_accounts(const FinishedCycle& cycle);

}  // namespace midden::repro
