// Finds the line of the collector from which a fiber reached the scheduler.

#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "repro/scenario/outcome.h"

namespace midden::repro {

// Taking one is cheap. Naming it is not, and needs a sanitiser that may symbolise.
class CallSite {
 public:
  static CallSite here();

  // The line that made the access, past the seam and the locks, and then its caller. Empty if the
  // runner called the scheduler itself.
  std::vector<SourceLine> lines() const;

 private:
  std::array<void*, 16> return_addresses_{};
  std::size_t depth_ = 0;
};

}  // namespace midden::repro
