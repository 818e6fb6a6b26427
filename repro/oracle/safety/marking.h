// Predicts each object's Fate in the coming cycle, from the graph alone.

#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "repro/oracle/safety/graph.h"

namespace midden::repro {

class Marking {
 public:
  // Marks as reachable everything that the roots and the queued finalizers reach, which any
  // collector must keep. Every other node starts as dead. If `asker` is given, this ignores the
  // root in which that thread's `explain` step holds its object.
  explicit Marking(Graph& graph, std::optional<std::uint32_t> asker = std::nullopt);

  // Marks the node, and all that it reaches, as garbage that this cycle keeps. Only the later tiers
  // call it.
  void spare(Node& node);
  // Works out which weak cells the cycle must clear and which finalizers it must queue. Marks what
  // those finalizers reach as revived.
  void follow_weak_order();

 private:
  void reach(Node* node);
  void drain();
  void clear_weak_references();

  Graph& graph_;
  Fate fate_ = Fate::reachable;
  std::vector<Node*> pending_;
  std::vector<Node*> weak_;
  std::vector<Node*> ephemerons_;  // those whose key was still unmarked when they were scanned
  std::unordered_multimap<const Node*, Node*> values_by_key_;
};

}  // namespace midden::repro
