#pragma once

#include <chrono>
#include <string>

#include "support/process.h"

namespace midden::bench {

// Ample for a build, or for a row under Cachegrind. It is there so that a hang ends.
inline constexpr std::chrono::minutes child_time_limit{30};

// What the command printed, less the white space at its end. If it fails, throws
// std::runtime_error with `failure` and the command's own explanation.
std::string output_of(const Command& command, const std::string& failure);

// How a child ended, and its last words.
std::string explain_failure(const ProcessResult& result);

}  // namespace midden::bench
