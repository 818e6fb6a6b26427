#pragma once

#include "fuzz/campaign/worker.h"

namespace midden::fuzz {

class CoverageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Replays every lane's corpus on the build that has llvm-cov's counters, and stores the result in
// the folder. Throws CoverageError if the replay or one of LLVM's tools fails.
LineCoverage measure_line_coverage(const Workspace& workspace);

}  // namespace midden::fuzz
