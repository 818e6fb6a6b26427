// What the suite needs and an embedder does not: a view of the heap from inside a pause, and the
// checked flavour's hooks into the platform seam. It may change from release to release.

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "midden/heap.h"
#include "midden/inspect.h"
#include "midden/internal/pacer_inputs.h"
#include "midden/internal/seam.h"
#include "midden/relocation_events.h"
#include "midden/stats.h"

namespace midden::inline MIDDEN_FLAVOUR::testing {

// Called on the thread that leads the pause.
class Inspector {
 public:
  virtual ~Inspector() = default;

  virtual void on_world_stopped(Mutator& leader) = 0;
  virtual void before_cycle(std::uint64_t number, Collection kind, Cause cause) = 0;
  // The phase times are not final yet.
  virtual void after_cycle(const CycleStats& cycle) = 0;
  virtual void before_resume() = 0;
  // The last that is heard of the heap.
  virtual void after_teardown(const ProbeCounts& probes) = 0;
};

// Requires that no mutator has attached.
void set_inspector(Heap& heap, Inspector& inspector);

// Only the checked flavour has anything to tell it. Requires that no mutator has attached.
void set_relocation_listener(Heap& heap, relocation::Listener& listener);

enum class Space : std::uint8_t { outside, free, young, old };

struct PacerInputs {
  internal::Charges charges;
  internal::CycleYield yield;  // of the last cycle
  std::size_t table_entries;
};

// A pause with no cycle, of which the Inspector hears. Requires no open no-collection scope.
void stop_the_world(Mutator& mutator);

// The rest require a stopped world, with no cycle under way.

PacerInputs pacer_inputs(const Heap& heap);
bool major_is_due(const Heap& heap);
// The free blocks that the pacer would keep backed beside so many in use.
std::size_t spare_bytes(const Heap& heap, std::size_t used_bytes);
// Whether a major that found this would have to sweep inside its pause.
bool is_pressed(const Heap& heap, std::size_t live_bytes, std::size_t used_bytes);

Space space_of(const Heap& heap, const void* address);
void for_each_object(const Heap& heap, const ObjectCallback& callback);
using FinalizerCallback = std::function<void(void* object, void* data)>;
void for_each_registered_finalizer(const Heap& heap, const FinalizerCallback& callback);
void for_each_queued_finalizer(const Heap& heap, const FinalizerCallback& callback);

#if defined(MIDDEN_CHECKED)
// Applies to the whole process. Requires that no heap exists. Null removes them.
inline void install_hooks(platform::Hooks* hooks) { platform::installed_hooks = hooks; }
#elif defined(MIDDEN_TSAN)
// Every thread of the process calls it at each switch point. Null removes it.
inline void install_delay(void (*delay)()) { platform::installed_delay = delay; }
#endif

}  // namespace midden::inline MIDDEN_FLAVOUR::testing
