// What the checked collector tells of how it moves objects, for midden-prove to hold against its
// model. Like testing.h, which installs a listener, it may change from release to release.
//
// Slots, marks and IDs have no events of their own. At each milestone a census reads them all back
// from the heap, so the checker also sees the ones that the collector forgot.

#pragma once

#include <cstdint>

// The same in every flavour, so it lives outside their namespaces.
namespace midden::relocation {

// That of the byte after an object's header.
enum class Address : std::uintptr_t { null };

// A thread that traces. Those beside the pause's leader count from 1.
enum class Helper : std::uint32_t { leader };

enum class EventKind : std::uint8_t {
  // Milestones, each followed by a census. `number` is the cycle's.
  minor_began,
  major_began,
  compaction_began,  // the trace is over; a compaction may yet decide to do nothing
  cycle_ended,

  // The race for a young `object`.
  claimed,    // its header, which is this thread's until `forwarded` or `released`
  lost_race,  // another had claimed it
  copied,     // to `place`, which no other thread knows of yet
  forwarded,  // the header leads to `place`
  kept,       // there was no room, so it is marked where it stands
  released,   // the header is as it was

  block_reserved,  // the one that starts at `place`
  evacuated,       // `object` was copied to `place`, and forwarded
  compaction_committed,
  compaction_aborted,

  // A census. It leaves out words that do not refer into the heap.
  young_object,
  old_object,
  strong_slot,       // slot `number` of `object` refers to `place`
  weak_slot,         // likewise, in a weak reference or an ephemeron
  root,              // the word at address `number` refers to `place`
  pin,               // likewise
  queued_finalizer,  // entry `number` of the queue refers to `place`
  id_peeked,         // `object` has the ID `number`
  id_found,          // looking up the ID `number` gives `place`
  census_ended,
};

struct Event {
  EventKind kind{};
  Helper helper = Helper::leader;
  Address object = Address::null;
  Address place = Address::null;
  std::uint64_t number = 0;
};

// Called inside a pause, by whichever thread acted. It must not touch the heap.
class Listener {
 public:
  virtual ~Listener() = default;
  virtual void on_event(const Event& event) = 0;
};

}  // namespace midden::relocation
