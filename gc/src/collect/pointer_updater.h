// After a compaction, updates every reference to a moved object so that it points at the copy.

#pragma once

#include "collect/trace_scratch.h"
#include "collect/worker_pool.h"
#include "heap/range_claims.h"
#include "heap/spaces.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// Requires that the evacuated blocks are condemned, and no others, and that the moved objects' old
// addresses are unmarked.
class PointerUpdater {
 public:
  PointerUpdater(Spaces& spaces, CycleLog& log)
      : geometry_(spaces.geometry()), spaces_(spaces), log_(log) {}

  Ref relocated(Ref object) const;
  void relocate(Word& word);

  // Updates the references held in heap objects. Workers share the heap in ranges of blocks, but
  // only the leader runs trace callbacks.
  void update_heap(WorkerPool& workers, RangeClaims& ranges, TraceScratch& scratch);

 private:
  void update_block(BlockId id, TraceScratch* defers_to);
  void run_callback(Ref object);

  const HeapGeometry geometry_;
  Spaces& spaces_;
  CycleLog& log_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
