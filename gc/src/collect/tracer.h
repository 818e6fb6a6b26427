// Finds what is live. Both kinds of cycle use it.
//
// An object in a condemned block is copied out. It is marked where it stands if it is large or
// pinned, or if there is no room for the copy; its block then turns old. An old object is marked if
// the extent is the whole heap, and is otherwise taken for live and left alone.
//
// Whenever a slot that is old after this cycle is left referring to an object that is young after
// it, the slot is remembered.

#pragma once

#include <cstddef>
#include <optional>

#include "collect/cycle_log.h"
#include "collect/mark_stack.h"
#include "collect/survivor_spaces.h"
#include "collect/weak_cells.h"
#include "heap/aged_list.h"
#include "heap/remembered_set.h"
#include "heap/spaces.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// For what only the remembered set keeps alive. Counting it means reading some slots twice.
enum class Credit : std::uint8_t { ignored, counted };

class Tracer {
 public:
  Tracer(const Config& config, Extent extent, Spaces& spaces, RememberedSet& remembered,
         MarkStack& stack, CycleLog& log);

  // Pins come before all else, as anything else may copy the object.
  void trace_pin(Word word);
  void trace_root(Word& word);
  Ref trace_root(Ref object);
  void trace_remembered(Credit credit);
  // Scans until everything reachable from what was traced so far is marked.
  void drain();
  void finish();

  // Where the object is now, if it has been reached or counts as live.
  std::optional<Ref> survivor_of(Ref object) const;
  WeakCells& weak_cells() { return weak_cells_; }

  // Remembers an old owner that was left holding `word`, if that is young. Says whether it did.
  bool remember_if_outaged(Ref owner, Word word);

 private:
  Ref reach(Ref object);
  Ref evacuate(Ref object);
  void mark_old(Ref object);
  void retain(Ref object);
  void mark_in_place(Ref object, std::size_t bytes);
  void count_and_push(Ref object, std::size_t bytes);
  void wake_waiters(Ref object);

  void trace_word(Word& word);
  bool trace_old_slot(Word& slot);
  void scan(ScanTask task);
  template <class Visit>
  void scan_mapped_slots(ScanTask task, const Type& type, Visit visit);
  void scan_irregular(Ref object, const Type& type);
  void scan_ephemeron(EphemeronCell& cell);
  void drain_if_crowded();

  const HeapGeometry geometry_;
  const Extent extent_;
  const std::size_t chunk_elements_;
  Spaces& spaces_;
  RememberedSet& remembered_;
  MarkStack& stack_;
  CycleLog& log_;
  SurvivorSpaces survivors_;
  WeakCells weak_cells_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
