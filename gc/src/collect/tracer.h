// Finds what is live. Both kinds of cycle use it.
//
// An object in a condemned block is copied out. It is marked where it stands if it is large or
// pinned, if there is no room for the copy, or if the cycle promotes in place; its block then turns
// old. An old object is marked if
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

enum class YoungFate : std::uint8_t {
  copied,
  marked,
  surveyed,  // marked, before it is condemned; see collect/survey.h
};

class Tracer {
 public:
  Tracer(const Config& config, Extent extent, YoungFate fate, Spaces& spaces,
         RememberedSet& remembered, MarkStack& stack, CycleLog& log);

  // Pins come before all else, as anything else may copy the object.
  void trace_pin(Word word);
  void trace_root(Word& word);
  Ref trace_root(Ref object);
  void trace_remembered(Credit credit);
  // Scans until everything reachable from what was traced so far is marked.
  void drain();
  void finish();

  // For YoungFate::surveyed. Once it has surveyed enough, it traces nothing more.
  void limit_survey(std::size_t limit_bytes) { survey_limit_bytes_ = limit_bytes; }
  bool has_surveyed_enough() const {
    return fate_ == YoungFate::surveyed && (log_.small_survivor_bytes >= survey_limit_bytes_ ||
                                            log_.stats.work.slots >= survey_limit_bytes_);
  }
  void abandon_survey();
  // Goes on as YoungFate::marked, with the ephemerons that the survey only listed, and drains.
  void adopt_survey();

  // Where the object is now, if it has been reached or counts as live.
  std::optional<Ref> survivor_of(Ref object) const;
  WeakCells& weak_cells() { return weak_cells_; }

  // Remembers an old owner that was left holding `word`, if that is young. Says whether it did.
  bool remember_if_outaged(Ref owner, Word word);

 private:
  Ref reach(Ref object);
  Ref evacuate(Ref object);
  bool needs_marking(Ref object);
  void retain(Ref object);
  std::size_t mark_in_place(Ref object);
  void count_and_push(Ref object, const Type& type, std::size_t bytes);
  void wake_waiters(Ref object);

  void trace_word(Word& word);
  bool trace_old_slot(Word& slot);
  void trace_remembered_owner(Ref owner);
  std::size_t drain_remembered();
  std::size_t survey_remembered();
  void scan(ScanTask task);
  template <class Visit>
  void scan_mapped_slots(ScanTask task, const Type& type, Visit visit);
  template <class Visit>
  void scan_elements(Ref object, const Type& type, std::size_t begin, std::size_t end, Visit visit);
  void scan_irregular(Ref object, const Type& type);
  void await_key(EphemeronCell& cell);
  void drain_if_crowded();

  const HeapGeometry geometry_;
  const Extent extent_;
  YoungFate fate_;
  Generation from_space_;
  std::size_t survey_limit_bytes_ = SIZE_MAX;
  const std::size_t large_object_bytes_;
  Block* const blocks_;
  const std::size_t chunk_elements_;
  Spaces& spaces_;
  RememberedSet& remembered_;
  MarkStack& stack_;
  CycleLog& log_;
  SurvivorSpaces survivors_;
  WeakCells weak_cells_;
  std::size_t retained_bytes_ = 0;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
