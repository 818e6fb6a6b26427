// The events by which a scenario's threads tell the shadow heap what they did.
//
// An event names each object by the word that the program held, which is valid only until the next
// pause. So every event is applied before that pause moves anything.

#pragma once

#include <cstddef>
#include <cstdint>
#include <variant>
#include <vector>

#include "repro/oracle/midden/layouts.h"

namespace midden::repro {

// Whether the collector was free to run a cycle just before the event.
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
// The thread has just passed a safepoint, and is in no no-collection scope.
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
  // The objects from a root to `object`. It is empty if the collector found no path.
  std::vector<Address> path;
};

}  // namespace event

using Event =
    std::variant<event::Born, event::AllocationFailed, event::Stored, event::Loaded, event::Swapped,
                 event::Copied, event::FinalizerAdded, event::FinalizersCancelled,
                 event::AllFinalizersQueued, event::FinalizerRan, event::QueueFoundEmpty,
                 event::IdRead, event::IdLookedUp, event::Charged, event::Polled, event::Refunded,
                 event::Walked, event::Explained>;

}  // namespace midden::repro
