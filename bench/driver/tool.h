// Runs the programs that the driver depends on, such as git, CMake and gnuplot.

#pragma once

#include "support/process.h"

namespace midden::bench {

// This limit only ends a hang. It is ample for a build, or for a row under Cachegrind.
inline constexpr std::chrono::minutes child_time_limit{30};

// Returns what the command printed, without the white space at its end. If the command fails,
// throws std::runtime_error with `failure` and the command's own explanation.
std::string output_of(const Command& command, const std::string& failure);

// Says how a failed child ended, and what it printed.
std::string explain_failure(const ProcessResult& result);

}  // namespace midden::bench
