// Frees what the trace left unmarked. It reads marks and block records, and touches no object
// except to run its destructor.

#pragma once

#include <cstddef>

#include "collect/cycle_log.h"
#include "collect/worker_pool.h"
#include "heap/old_sweep.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

class Sweeper {
 public:
  Sweeper(Spaces& spaces, OldSweep& old_sweep, CycleLog& log)
      : spaces_(spaces), old_sweep_(old_sweep), log_(log) {}

  // Runs the destructors, sweeps the large objects, and enrols the other blocks in the OldSweep.
  void begin_old();
  // Drops from-space whole, but for the blocks that retain an object, which turn old. Gives those.
  BlockList sweep_condemned(BlockList condemned);

  // A major does one of these two last.
  void finish_old(WorkerPool& workers);
  void leave_old_for_later();

 private:
  bool sweep(BlockId id);

  Spaces& spaces_;
  OldSweep& old_sweep_;
  CycleLog& log_;
  std::size_t enrolled_bytes_ = 0;  // in objects, live or not
  std::size_t swept_live_bytes_ = 0;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
