// Midden names an object by its address. This turns addresses into the graph's nodes, and keeps
// beside each node what only the third tier cares about.

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <ranges>
#include <unordered_map>

#include "repro/oracle/midden/snapshots.h"
#include "repro/oracle/safety/graph.h"

namespace midden::repro {

struct PlacedNode : Node {
  RawWord birth_word;
  std::size_t bytes;
  bool young;
  bool large;
  bool remembered = false;  // as a whole, since the last cycle
  std::uint8_t age = 0;
  bool young_after = false;  // of the cycle under way

  Address address() const { return reference; }
  Address address_after() const { return seen_as; }
  bool has_moved() const { return seen_as != reference; }
  bool is_condemned_by(const CycleHeading& cycle) const { return young || !cycle.is_minor(); }
};

// Every node of an AddressBook's graph is one.
inline PlacedNode* placed(Node* node) { return static_cast<PlacedNode*>(node); }
inline auto placed_nodes(const Graph& graph) { return std::views::transform(graph.nodes, placed); }

class AddressBook {
 public:
  explicit AddressBook(const HeapSettings& settings)
      : codec_(WordCodec::of(settings.encoding)),
        large_object_bytes_(settings.large_object_bytes) {}

  const WordCodec& codec() const { return codec_; }
  Graph& graph() { return graph_; }
  const Graph& graph() const { return graph_; }

  PlacedNode& add(ObjectForm form, const Imprint& imprint);
  // Null if no object starts there.
  PlacedNode* node_at(Address address) const;
  // Both are violations if the word refers to no object.
  Value value_of(RawWord word) const;
  PlacedNode& object_of(RawWord word) const;

  // Forgets what is gone, and gives the rest their new places.
  void commit_cycle();

 private:
  WordCodec codec_;
  std::size_t large_object_bytes_;
  std::pmr::unsynchronized_pool_resource memory_;
  std::pmr::unordered_map<Address, PlacedNode*> by_address_{&memory_};
  Graph graph_;
};

}  // namespace midden::repro
