// What a scenario's threads did, as they tell the shadow heap.
//
// An event names objects by the words that the program held. Those mean something until the next
// pause, and every event is applied before that pause moves anything.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "repro/oracle/midden/layouts.h"

namespace midden::repro {

// Whether a collection could have come just before.
enum class Collectable : std::uint8_t { yes, no };

namespace event {

struct Born {
  ObjectForm form;
  Imprint imprint;
  Collectable collectable;
};
struct AllocationFailed {
  std::size_t bytes;
  Collectable collectable;
};
struct Stored {
  RawWord holder;
  std::size_t slot;
  RawWord value;
};
struct Loaded {
  RawWord holder;
  std::size_t slot;
  RawWord value;
};
struct Swapped {
  RawWord holder;
  std::size_t slot;
  RawWord expected;
  RawWord desired;
  RawWord seen;
  bool succeeded;
};
struct Copied {
  RawWord to;
  std::size_t to_slot;
  RawWord from;
  std::size_t from_slot;
  std::size_t count;
};
struct FinalizerAdded {
  RawWord object;
  FinalizerToken token;
};
struct FinalizersCancelled {
  RawWord object;
  std::size_t count;
};
struct AllFinalizersQueued {};
struct FinalizerRan {
  RawWord object;
  FinalizerToken token;
};
struct QueueFoundEmpty {};
struct IdRead {
  RawWord object;
  IdValue id;
  bool assigning;
};
struct IdLookedUp {
  IdValue id;
  Address found;
};
struct Charged {
  std::size_t bytes;
  Collectable collectable;
};
// It has just passed a safepoint, outside every no-collection scope.
struct Polled {};
struct Refunded {
  std::size_t bytes;
};
struct Walked {
  std::vector<Address> objects;
};
struct Explained {
  std::uint32_t thread;
  Address object;
  std::vector<Address> path;  // from a root's object on; empty if the collector found none
};

}  // namespace event

using Event =
    std::variant<event::Born, event::AllocationFailed, event::Stored, event::Loaded, event::Swapped,
                 event::Copied, event::FinalizerAdded, event::FinalizersCancelled,
                 event::AllFinalizersQueued, event::FinalizerRan, event::QueueFoundEmpty,
                 event::IdRead, event::IdLookedUp, event::Charged, event::Polled, event::Refunded,
                 event::Walked, event::Explained>;

}  // namespace midden::repro
