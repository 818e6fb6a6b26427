// The main function of a native peer. It answers `run ROW` as bench-worker does.

#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "bench/rows/checksum.h"

namespace midden::bench::peers {

struct Program {
  std::string_view row;
  Checksum (*run)();
};

// Returns the exit status. `pauses_ms` is read after the run, and is null for a peer that does not
// collect.
int serve(int argc, char** argv, std::span<const Program> programs,
          const std::vector<double>* pauses_ms);

}  // namespace midden::bench::peers
