// Steps 2 to 4 of the weak order that midden/weak.h promises. Step 1 is the trace.

#pragma once

#include "collect/tracer.h"
#include "heap/finalizer_table.h"
#include "heap/id_table.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

class WeakOrder {
 public:
  WeakOrder(Extent extent, const HeapGeometry& geometry, Tracer& tracer, CycleLog& log)
      : extent_(extent), geometry_(geometry), tracer_(tracer), log_(log) {}

  // Requires a drained tracer, and leaves it drained.
  void run(FinalizerTable& finalizers, IdTable& ids);

 private:
  std::size_t settle_weak_references();
  void settle_ephemerons();
  bool follow(Word& word);
  void remember_if_outaged(const void* cell, Word word);

  Extent extent_;
  const HeapGeometry& geometry_;
  Tracer& tracer_;
  CycleLog& log_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
