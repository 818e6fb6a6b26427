// The objects that a scenario has built, by serial number, until they are seen to go.

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "repro/oracle/safety/forms.h"

namespace midden::repro {

using RawWord = std::uint64_t;
// What a program holds to reach an object. It is only ever compared, and zero is none.
using Reference = std::uint64_t;

// Names one registration of a finalizer.
enum class FinalizerToken : std::uint64_t {};
// The collector's ID for an object. Zero is none.
enum class IdValue : std::uint64_t {};

struct Node;

// A word, with any reference into the heap replaced by its node.
struct Value {
  Node* node = nullptr;
  RawWord bits = 0;  // with a node, all but the reference

  bool operator==(const Value&) const = default;
};

// Bounds on what a cycle does to an object. The safety tier asks only whether it is reachable. The
// later tiers tell the others apart.
enum class Fate : std::uint8_t {
  dead,
  revived,    // a finalizer that this cycle must queue reaches it
  spared,     // it is garbage that this kind of cycle does not look for
  reachable,  // from a root or a queued finalizer, so it must live
};

struct Node {
  ObjectForm form;
  std::uint64_t serial;
  std::span<Value> edges;
  Reference reference;     // since the last cycle; zero while it is out of the program's sight
  std::string_view space;  // where the collector keeps it, for messages only
  IdValue id{};
  // Of a weak cell: its referent has been unreachable since the cell was last seen.
  bool may_be_cleared = false;
  bool destroyed = false;

  // Of the cycle under way.
  Fate fate = Fate::reachable;
  bool pinned = false;
  bool due_to_clear = false;
  bool seen_cleared = false;
  Reference seen_as = 0;  // zero until a walk finds it
  // How the walk came to it: through a holder's slot, or else from the origin of this index.
  const Node* holder = nullptr;
  std::size_t position = 0;
};

struct RootSnapshot {
  enum class Role : std::uint8_t {
    named,      // one of the scenario's
    temporary,  // held by a step that is under way
    asking,     // the root through which `explain` holds its object
  };

  Role role;
  Root name;
  std::uint32_t thread;
  RawWord word;

  bool is_asking_for(std::uint32_t asker) const { return role == Role::asking && thread == asker; }
  bool is_pin() const { return role == Role::named && name.kind == RootKind::pin; }
};

struct RootValue {
  RootSnapshot snapshot;
  Value value;
};

struct Registration {
  Node* object;
  bool queued = false;

  // Of the cycle under way.
  bool due = false;
  bool seen_queued = false;
};

// It does not own its nodes.
struct Graph {
  // Takes in what the cycle was seen to do. A node is forgotten, and handed to `release`, once
  // neither the program nor a finalizer or a destructor can come upon it again.
  void commit_cycle(const std::function<void(Node&)>& release);

  std::vector<Node*> nodes;  // oldest first
  // As they were when the world last stopped.
  std::vector<RootValue> roots;
  std::map<FinalizerToken, Registration> finalizers;
  // Every ID of this heap. Null once it has been seen to find nothing.
  std::unordered_map<IdValue, Node*> ids;
};

inline RawWord word_of(const Value& value) {
  return value.bits | (value.node != nullptr ? value.node->reference : 0);
}

// "#3 (old, array of 300)"
std::string describe(const Node& node);

}  // namespace midden::repro
