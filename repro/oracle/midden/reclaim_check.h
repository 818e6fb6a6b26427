// Checks that dead blocks are freed, and spare ones returned to the OS: by the end of the cycle,
// or, if it may leave that for later, by the start of the next.

#pragma once

#include <cstddef>
#include <optional>

#include "repro/oracle/midden/cycle_checks.h"

namespace midden::repro {

class ReclaimCheck {
 public:
  void after_cycle(const FinishedCycle& cycle);

 private:
  struct Debt {
    std::size_t dead_bytes;
    std::size_t backed_bytes;
    std::size_t allowed_backed_bytes;
  };

  void collect_debt(const FinishedCycle& cycle);
  void check_returns(const FinishedCycle& cycle, std::size_t allowed_bytes) const;

  std::optional<Debt> debt_;
  std::size_t backed_bytes_ = 0;  // as the last cycle left it
};

}  // namespace midden::repro
