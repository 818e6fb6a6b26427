// Events in which the checked flavour reports how it moves objects. midden-prove compares them with
// its model. Like testing.h, which installs the listener, this header may change in any release.
//
// Changes to slots, marks and IDs have no events. Instead, at each milestone of a cycle, a *census*
// reads them all from the heap. The checker therefore also sees any that the collector forgot to
// update.

#pragma once

#include <cstdint>

// These types are the same in every flavour, so they are outside the flavours' namespaces.
namespace midden::relocation {

// An object's address, which is that of the first byte after its header.
enum class Address : std::uintptr_t { null };

// Identifies a tracing thread. The pause's leader is 0, and helpers count from 1.
enum class Helper : std::uint32_t { leader };

enum class EventKind : std::uint8_t {
  // Milestones, each followed by a census. `number` is the cycle's number.
  minor_began,
  major_began,
  compaction_began,  // the trace has ended; the compactor may still decide to move nothing
  cycle_ended,

  // The steps by which threads race to copy a young `object`.
  claimed,    // this thread owns the object's header until `forwarded` or `released`
  lost_race,  // another thread had already claimed the object
  copied,     // the object was copied to `place`, which no other thread can see yet
  forwarded,  // the header now points to `place`
  kept,       // there was no room for a copy, so the object was marked in place
  released,   // the original header was restored

  // The steps of a compaction.
  block_reserved,  // the block at `place` was reserved as a destination
  block_reused,    // the block at `place` became a destination, beside any objects that it holds
  evacuated,       // `object` was copied to `place`, and forwarded
  compaction_committed,
  compaction_aborted,

  // The entries of a census, which omits words that do not refer into the heap.
  young_object,
  old_object,
  strong_slot,       // slot `number` of `object` refers to `place`
  weak_slot,         // slot `number` of the Weak or Ephemeron `object` refers to `place`
  root,              // the root that `number` identifies refers to `place`
  pin,               // the pin at address `number` refers to `place`
  queued_finalizer,  // entry `number` of the queue refers to `place`
  id_peeked,         // `object` has the ID `number`
  id_found,          // looking up the ID `number` returns `place`
  census_ended,
};

struct Event {
  EventKind kind{};
  Helper helper = Helper::leader;
  Address object = Address::null;
  Address place = Address::null;
  std::uint64_t number = 0;
};

// on_event runs inside a pause, on the thread that caused the event. It must not touch the heap.
class Listener {
 public:
  virtual ~Listener() = default;
  virtual void on_event(const Event& event) = 0;
};

}  // namespace midden::relocation
