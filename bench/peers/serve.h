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

// Gives the exit status. `pauses_ms` is read after the run; it is null if nothing collects.
int serve(int argc, char** argv, std::span<const Program> programs,
          const std::vector<double>* pauses_ms);

}  // namespace midden::bench::peers
