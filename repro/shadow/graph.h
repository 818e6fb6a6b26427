// The objects that a scenario has built, and that no collection should have freed yet.

#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory_resource>
#include <string>
#include <unordered_map>
#include <vector>

#include "repro/shadow/sightings.h"

namespace midden::repro {

struct Node;

// A word, with any reference into the heap replaced by its node.
struct Value {
  Node* node = nullptr;
  RawWord bits = 0;  // with a node, all but the address

  bool operator==(const Value&) const = default;
};

enum class Fate : std::uint8_t { dead, revived, reachable };

struct Node {
  ObjectForm form;
  Imprint imprint;
  Address address;
  std::size_t bytes;
  std::span<Value> edges;
  bool young;
  bool large;
  bool remembered = false;  // as a whole, since the last cycle
  std::uint8_t age = 0;
  IdValue id{};

  // Of the cycle under way.
  Fate fate = Fate::reachable;
  bool pinned = false;
  bool young_after = false;
  Address address_after = 0;  // zero until the walk finds it
  // How the walk came to it: through a holder's slot, or else from the origin of this index.
  const Node* holder = nullptr;
  std::size_t position = 0;

  bool is_condemned_by(const CycleHeading& cycle) const { return young || !cycle.is_minor(); }
};

struct RootValue {
  RootSighting sighting;
  Value value;
};

struct Registration {
  Node* object;
  bool queued = false;
};

class Graph {
 public:
  explicit Graph(const HeapSettings& settings);

  const WordCodec& codec() const { return codec_; }
  const std::vector<Node*>& nodes() const { return nodes_; }

  Node& add(ObjectForm form, const Imprint& imprint);
  // Null if no object starts there.
  Node* node_at(Address address) const;
  // Both are violations if the word refers to no object.
  Value value_of(RawWord word) const;
  Node& object_of(RawWord word) const;
  static RawWord word_of(const Value& value) {
    return value.bits | (value.node != nullptr ? value.node->address : 0);
  }

  // Forgets the dead, and gives the rest their new places.
  void commit_cycle();

  // As they were when the world last stopped.
  std::vector<RootValue> roots;
  std::map<FinalizerToken, Registration> finalizers;
  // Every ID of this heap. Null once its object is freed.
  std::unordered_map<IdValue, Node*> ids;

 private:
  WordCodec codec_;
  std::size_t large_object_bytes_;
  std::pmr::unsynchronized_pool_resource memory_;
  std::vector<Node*> nodes_;  // oldest first
  std::pmr::unordered_map<Address, Node*> by_address_{&memory_};
};

// "young", "old", "large young", "non-moving"
std::string space_of(const Node& node);
// "#3 (old, array of 300)"
std::string describe(const Node& node);

}  // namespace midden::repro
