// One run of the program under test, with all the processes that it starts.

#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fuzz/stress/error_log.h"
#include "repro/oracle/digest.h"
#include "support/process.h"

namespace midden::stress {

using Points = std::vector<std::uint64_t>;

// Zeal counts points with this, and never falls due.
inline constexpr std::string_view idle_zeal = "1000000000000000000";

// The instruments of one run.
struct Recipe {
  std::string zeal{};  // as MIDDEN_ZEAL takes it, or empty
  Points points{};
  std::optional<std::uint64_t> seed{};
  bool protect = false;
  bool verify = false;
  std::chrono::nanoseconds stall{};  // at each point

  std::vector<std::string> variables() const;  // NAME=value
};

enum class Comparison : std::uint8_t { output_and_status, status };

struct Subject {
  Command command;
  std::chrono::seconds time_limit{60};  // of running time, as RunningTime counts it
  Comparison comparison = Comparison::output_and_status;
};

enum class Cutoff : std::uint8_t {
  none,
  time_limit,
  orphan_at_time_limit,  // the program had ended, but not all that it started
  still_progressing,     // a patient trial, at the end of all patience
};

struct Trial {
  Cutoff cutoff = Cutoff::none;
  ExitStatus status;
  ExitStatus orphan_status;  // of the first process that outlived its parent and failed
  std::chrono::milliseconds running_time{};
  bool read_input = false;
  std::string output_head;  // the first MiB of stdout
  repro::Digest output;     // of all of it
  ErrorLog errors;
};

// Any thread may call these. A run that a signal from outside ends is made again. They throw
// std::system_error if the program cannot start, and EnvironmentError if that signal keeps
// coming.

Trial run_trial(const Subject& subject, const Recipe& recipe);

// Also gives the points at which the recipe forced a collection, or died trying.
std::pair<Trial, Points> run_traced_trial(const Subject& subject, const Recipe& recipe);

// Applies the time limit only to the time without progress, and allows ten times as much in all.
// Progress is a forced collection at a point not far past `plain_points`: a loop that never ends
// may still poll.
Trial run_patient_trial(const Subject& subject, const Recipe& recipe, std::uint64_t plain_points);

}  // namespace midden::stress
