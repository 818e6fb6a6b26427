// The interface through which instruments watch a heap. The collector announces each step to its
// listeners, and never asks which instruments are on.

#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "heap/object.h"
#include "midden/internal/mutator_state.h"
#include "policy/cycle_request.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

class Listener {
 public:
  virtual ~Listener() = default;

  // Any running mutator may call these two. `bytes` is the allocation's size, or zero for a poll.
  virtual void on_safepoint(MutatorState& /*mutator*/, std::size_t /*bytes*/) {}
  virtual void after_slow_allocation(Ref /*object*/) {}

  // The leader of a pause calls the remaining functions, in this order.
  virtual void on_world_stopped(MutatorState& /*leader*/) {}
  // Lets an instrument change the request, for example to demand a sweep inside the pause.
  virtual void amend(CycleRequest& /*request*/) {}
  virtual void before_cycle(const CycleStats& /*cycle*/) {}
  // The last cycle's sweep is finished, so the heap can be walked.
  virtual void on_cycle_began(const CycleStats& /*cycle*/) {}
  // An untraced promotion skips these three steps.
  virtual void before_condemning(const CycleStats& /*cycle*/) {}
  virtual void after_trace() {}
  virtual void after_sweep() {}
  virtual void before_compaction(const CycleStats& /*cycle*/) {}
  // The evacuated blocks are still condemned.
  virtual void after_evacuation() {}
  // The compaction moved some objects, and every reference has been updated.
  virtual void after_compaction() {}
  // Every object is in its final place. The gaps that this cycle freed are not yet available for
  // allocation, and no memory has gone back to the OS.
  virtual void on_cycle_ended(const CycleStats& /*cycle*/) {}
  // The statistics are final, except for the times.
  virtual void after_cycle(const CycleStats& /*cycle*/) {}
  virtual void before_resume() {}
  // The other mutators are running again. This is called once for each cycle that the pause ran.
  virtual void after_resume(const CycleStats& /*cycle*/) {}

  virtual void after_teardown() {}
};

// A heap's listeners. All are added before a mutator attaches.
class Listeners {
 public:
  Listeners() = default;
  Listeners(const Listeners&) = delete;
  Listeners& operator=(const Listeners&) = delete;
  // Destroys the listeners in reverse order, because one may refer to those added before it.
  ~Listeners() {
    while (!all_.empty()) all_.pop_back();
  }

  template <class Kind, class... Arguments>
  Kind& add(Arguments&&... arguments) {
    auto listener = std::make_unique<Kind>(std::forward<Arguments>(arguments)...);
    return static_cast<Kind&>(*all_.emplace_back(std::move(listener)));
  }

  void notify(auto event, auto&&... arguments) const {
    for (const std::unique_ptr<Listener>& listener : all_) ((*listener).*event)(arguments...);
  }

 private:
  std::vector<std::unique_ptr<Listener>> all_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
