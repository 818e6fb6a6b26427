// Works out each object's Fate from the graph alone.

#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "repro/oracle/safety/graph.h"

namespace midden::repro {

class Marking {
 public:
  // Marks what the roots and the queued finalizers reach, which any collector must keep. All else
  // starts as dead. With `asker`, it leaves out the root through which that thread asks `explain`.
  explicit Marking(Graph& graph, std::optional<std::uint32_t> asker = std::nullopt);

  // For the later tiers. Marks the node, and what it reaches, as garbage that this cycle keeps.
  void spare(Node& node);
  // Notes which weak cells are due to be cleared and which finalizers to be queued, and revives
  // what those reach.
  void follow_weak_order();

 private:
  void reach(Node* node);
  void drain();
  void scan(Node& node);
  void clear_weak_references();

  Graph& graph_;
  Fate fate_ = Fate::reachable;
  std::vector<Node*> pending_;
  std::vector<Node*> weak_;
  std::vector<Node*> ephemerons_;
  std::unordered_multimap<const Node*, Node*> values_by_key_;
};

}  // namespace midden::repro
