// What a cycle must leave, worked out from the shadow graph alone.

#pragma once

#include <memory>

#include "repro/shadow/graph.h"

namespace midden::repro {

class Marking;

// Starts as the weak order does: it gives every node the fate that the roots alone would, and
// changes nothing else. A minor takes every old object for a root. Exactly one of the two functions
// finishes it.
class Prediction {
 public:
  Prediction(Graph& graph, const CycleHeading& cycle);
  ~Prediction();

  // Clears the weak edges that must be cleared, queues the finalizers that must be queued, and
  // revives what they reach.
  void follow_weak_order();
  // As an untraced promotion does.
  void spare_all();

 private:
  Graph& graph_;
  std::unique_ptr<Marking> marking_;
};

// Whether a root reaches the node, other than the one that `thread` asks through. Overwrites the
// nodes' fates.
bool is_retained(Graph& graph, const Node& node, std::uint32_t thread);

}  // namespace midden::repro
