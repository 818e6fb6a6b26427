// Finds what is live. Both kinds of cycle use it.
//
// The leader starts alone, and most traces end that way. Once it has done about as much work as a
// few wakes cost, and has more in sight, it shares the trace with the crew until nothing is left.
//
// Three things are never shared: roots, the embedder's trace callbacks, and whatever is found only
// through an ephemeron or a finalizer. So no code of the embedder's runs on a helper, or beside
// one.

#pragma once

#include <cstddef>
#include <optional>

#include "collect/crew.h"
#include "collect/tracer.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

struct HeapState;

// For what only the remembered set keeps alive. Counting it means reading some slots twice.
enum class Credit : std::uint8_t { ignored, counted };

class Trace final : private WorkTaker {
 public:
  // With a limit, for YoungFate::surveyed, it traces nothing more once it has surveyed enough.
  Trace(HeapState& heap, Extent extent, YoungFate fate, CycleLog& log,
        std::size_t survey_limit_bytes = SIZE_MAX);

  // Pins come before all else, as anything else may copy the object.
  void trace_pin(Word word);
  void trace_root(Word& word);
  Ref trace_root(Ref object);
  void trace_remembered(Credit credit);
  // Scans until everything reachable from what was traced so far is marked.
  void drain();
  // The same, through ephemerons too. Requires that every root has been traced.
  void drain_ephemerons();
  void finish();

  bool has_surveyed_enough() const { return alone_.has_surveyed_enough(); }
  void abandon_survey();
  // Goes on as YoungFate::marked.
  void adopt_survey() { alone_.adopt_survey(); }

  // Where the object is now, if it has been reached or counts as live.
  std::optional<Ref> survivor_of(Ref object) const { return alone_.survivor_of(object); }
  WeakCells& weak_cells() { return desk_.weak_cells; }
  // Remembers an old owner that was left holding `word`, if that is young. Says whether it did.
  bool remember_if_outaged(Ref owner, Word word) { return alone_.remember_if_outaged(owner, word); }

 private:
  void offer(Seat seat, MarkStack& stack) override;
  void share();
  void drain_if_crowded();

  Crew& crew_;
  TraceGround ground_;
  Desk& desk_;
  CycleLog& log_;
  const std::size_t tenuring_age_;
  SurvivorSpaces survivors_;
  Tracer<Company::alone> alone_;

  bool may_share_;
  bool was_shared_ = false;
  std::size_t slots_when_shared_ = 0;
  // Doubles whenever a wake was not worth it, so such wakes are logarithmic in the work.
  std::size_t patience_ = 1;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
