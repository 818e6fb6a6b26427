// Finds what is live. Both kinds of cycle use it.
//
// The leader starts alone, and most traces end that way. Once it has done about as much work as a
// few wakes cost, and has more in sight, it shares the trace with the worker pool until nothing is
// left.
//
// Three things are never shared: roots, the embedder's trace callbacks, and whatever is found only
// through an ephemeron or a finalizer. So no code of the embedder's runs on a helper, or beside
// one.

#pragma once

#include <cstddef>
#include <optional>

#include "collect/roots.h"
#include "collect/tracer.h"
#include "collect/worker_pool.h"
#include "policy/cycle_request.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// The parts of a heap that a trace may touch.
struct TraceParts {
  const Config& config;
  const RootSet& roots;
  Spaces& spaces;
  RememberedSet& remembered;
  WorkerPool& workers;
  TraceScratch& scratch;
};

class Trace final : private WorkTaker {
 public:
  // With a limit, for YoungFate::sampled, it traces nothing more once it has surveyed enough.
  Trace(const TraceParts& parts, Extent extent, YoungFate fate, CycleLog& log,
        std::size_t sample_limit_bytes = SIZE_MAX);

  // Reaches all that the roots hold and, in a minor, all that the remembered set does.
  void trace_from_roots(const CycleRequest& request);
  Ref trace_root(Ref object);
  // Scans until everything reachable from what was traced so far is marked.
  void drain();
  // The same, through ephemerons too. Requires that every root has been traced.
  void drain_ephemerons();
  void finish();

  bool has_sampled_enough() const { return serial_.has_sampled_enough(); }
  void abandon_sample();
  // Goes on as YoungFate::marked.
  void adopt_sample() { serial_.adopt_sample(); }

  // Where the object is now, if it has been reached or counts as live.
  std::optional<Ref> survivor_of(Ref object) const { return serial_.survivor_of(object); }
  WeakCells& weak_cells() { return own_.weak_cells; }
  // Remembers an old owner that was left holding `word`, if that is young. Says whether it did.
  bool remember_if_old_to_young(Ref owner, Word word) {
    return serial_.remember_if_old_to_young(owner, word);
  }

 private:
  void offer(WorkerId worker, MarkStack& stack) override;
  void share();
  void drain_if_crowded();
  void trace_root(Word& word, RootKind kind);
  void trace_remembered(bool counts_survivors);

  const RootSet& roots_;
  WorkerPool& workers_;
  TraceContext context_;
  WorkerState& own_;
  CycleLog& log_;
  const std::size_t tenuring_age_;
  SurvivorSpaces survivors_;
  Tracer<Concurrency::serial> serial_;

  bool may_share_;
  bool was_shared_ = false;
  std::size_t slots_when_shared_ = 0;
  // Doubles whenever a wake was not worth it, so such wakes are logarithmic in the work.
  std::size_t patience_ = 1;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
