// Frees what the trace left unmarked. It reads marks and block records, and touches no object
// except to run its destructor.

#pragma once

#include "collect/cycle_log.h"
#include "heap/spaces.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

class Sweeper {
 public:
  Sweeper(Spaces& spaces, CycleLog& log) : spaces_(spaces), log_(log) {}

  // Drops from-space whole, but for the blocks that retain an object, which turn old. Gives those.
  BlockList sweep_condemned(BlockList condemned);
  void sweep_old();

 private:
  bool sweep(BlockId id);
  std::size_t marked_bytes(BlockId id) const;

  Spaces& spaces_;
  CycleLog& log_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
