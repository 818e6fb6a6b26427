// Checks that dead blocks are freed, and that spare ones are returned to the OS. A cycle must do
// both before it ends or, if it may sweep lazily, before the next cycle starts.

#pragma once

#include <cstddef>

#include "repro/oracle/midden/cycle_checks.h"

namespace midden::repro {

class ReclaimCheck {
 public:
  void after_cycle(const FinishedCycle& cycle);

 private:
  // The work that a lazy cycle left to be done before the next one.
  struct Deferred {
    std::size_t dead_bytes;
    std::size_t backed_bytes;
    std::size_t allowed_backed_bytes;
  };

  void check_deferred_work(const FinishedCycle& cycle);
  std::size_t check_used_bytes(const FinishedCycle& cycle);
  void check_returns(const FinishedCycle& cycle, std::size_t allowed_bytes) const;

  Deferred deferred_{};
  // These two are as the last cycle left them.
  std::size_t used_bytes_ = 0;
  std::size_t backed_bytes_ = 0;
};

}  // namespace midden::repro
