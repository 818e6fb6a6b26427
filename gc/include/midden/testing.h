// What the suite needs and an embedder does not: a view of the heap from inside a pause, and the
// checked flavour's hooks into the platform seam. It may change from release to release.

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "midden/heap.h"
#include "midden/inspect.h"
#include "midden/internal/seam.h"
#include "midden/relocation_events.h"
#include "midden/stats.h"

namespace midden::inline MIDDEN_FLAVOUR::testing {

// Called on the thread that leads the pause.
class Inspector {
 public:
  virtual ~Inspector() = default;

  virtual void on_world_stopped() = 0;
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

// How near the pacer is to a major.
struct OldGrowth {
  std::size_t bytes;  // external ones too
  std::size_t budget_bytes;
};

// These four require a stopped world, with no cycle under way.
OldGrowth old_growth(const Heap& heap);
Space space_of(const Heap& heap, const void* address);
void for_each_object(const Heap& heap, const ObjectCallback& callback);
void for_each_queued_finalizer(const Heap& heap,
                               const std::function<void(void* object, void* data)>& callback);

#if defined(MIDDEN_CHECKED)
// Applies to the whole process. Requires that no heap exists. Null removes them.
inline void install_hooks(platform::Hooks* hooks) { platform::installed_hooks = hooks; }
#elif defined(MIDDEN_TSAN)
// Every thread of the process calls it at each switch point. Null removes it.
inline void install_delay(void (*delay)()) { platform::installed_delay = delay; }
#endif

}  // namespace midden::inline MIDDEN_FLAVOUR::testing
