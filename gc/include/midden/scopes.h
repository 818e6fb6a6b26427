// Scopes that change how a mutator and the collector wait for each other.

#pragma once

#include "midden/mutator.h"

namespace midden::inline MIDDEN_FLAVOUR {

// Lets pauses go ahead while this thread blocks or runs foreign code. Regions do not nest.
//
//   {
//     const midden::NativeRegion native(mutator);
//     worker.join();
//   }
class NativeRegion {
 public:
  explicit NativeRegion(Mutator& mutator) : mutator_(mutator) { mutator_.enter_native(); }
  NativeRegion(const NativeRegion&) = delete;
  NativeRegion& operator=(const NativeRegion&) = delete;
  ~NativeRegion() { mutator_.leave_native(); }

 private:
  Mutator& mutator_;
};

// While this scope is open, no object moves or is freed, so raw pointers stay valid. The nursery
// may exceed its budget, and an allocation at the heap limit fails without collecting. Keep the
// scope short, because other threads' pauses wait for it, even if this thread enters a native
// region.
//
// Scopes nest, and closing one is not a safepoint. A cycle that came due inside the scope, or that
// a failed allocation needed, runs at the thread's next safepoint outside it.
//
// Until that cycle runs, each allocation takes the slow path. If the mutator detaches first, the
// next one to attach runs the cycle.
class NoCollectionScope {
 public:
  explicit NoCollectionScope(Mutator& mutator) : state_(state_of(mutator)) {
    MIDDEN_CHECK(!state_.in_native, "a no-collection scope opens outside native code");
    ++state_.no_collection_depth;
  }
  NoCollectionScope(const NoCollectionScope&) = delete;
  NoCollectionScope& operator=(const NoCollectionScope&) = delete;
  ~NoCollectionScope() {
    MIDDEN_CHECK(!state_.in_native || state_.outlived_thread,
                 "a no-collection scope closes outside native code");
    --state_.no_collection_depth;
  }

 private:
  internal::MutatorState& state_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR
