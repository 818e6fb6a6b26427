// Finds the line of the collector at which a fiber reached a switch point.

#pragma once

#include <array>
#include <vector>

#include "repro/scenario/outcome.h"

namespace midden::repro {

// Capturing a call site is cheap. Naming its lines is slow, and needs ASan with `symbolize=1`.
class CallSite {
 public:
  static CallSite here();

  // Returns the collector's line that made the access, and then its caller. Frames of the atomics
  // and the locks are skipped. The result is empty if the runner called the scheduler itself.
  std::vector<SourceLine> lines() const;

 private:
  std::array<void*, 16> return_addresses_{};  // unused entries are null
};

}  // namespace midden::repro
