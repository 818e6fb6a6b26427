// Folds a heap's objects into groups of like ones, so that a picture can show all of it.

#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <unordered_map>
#include <vector>

#include "repro/oracle/safety/graph.h"

namespace midden::repro {

// Whether or not this cycle will collect it.
inline bool is_garbage(const Node& node) {
  return node.fate == Fate::dead || node.fate == Fate::spared;
}

struct Group {
  std::vector<const Node*> members;
  std::optional<std::size_t> holder;  // the earlier group through which this one was reached
};

struct Folding {
  std::vector<Group> groups;  // breadth first from the roots, and then what they do not reach
  std::unordered_map<const Node*, std::size_t> group_of;
};

// A suspect, an object that holds one, and the object of a root each get a group to themselves. Two
// other objects share one if they hang from the same such object, and are alike in kind, space and
// fate, as is what they refer to.
Folding fold(const Graph& graph, const std::set<const Node*>& suspects);

}  // namespace midden::repro
