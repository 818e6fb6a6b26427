// One run of the program under test.

#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "repro/launch/process.h"
#include "repro/oracle/digest.h"

namespace midden::stress {

using Points = std::vector<std::uint64_t>;

// The instruments of one run.
struct Recipe {
  std::string zeal{};  // as MIDDEN_ZEAL takes it, or empty
  Points points{};
  std::optional<std::uint64_t> seed{};
  bool protect = false;
  bool verify = false;

  std::vector<std::string> variables() const;  // NAME=value
};

enum class Comparison : std::uint8_t { output_and_status, status };

struct Subject {
  repro::Command command;
  std::chrono::seconds time_limit{60};
  Comparison comparison = Comparison::output_and_status;
};

struct Trial {
  repro::ExitStatus status;
  bool timed_out = false;
  std::string output_head;  // the first MiB of stdout
  repro::Digest output;     // of all of it
  std::string errors;

  // The total of a counter over the summaries on stderr. Nothing if there was none.
  std::optional<std::uint64_t> counter(std::string_view name) const;
};

// So that a plain run is plain, and a replay needs only the variables that it is given.
void unset_inherited_instruments();

// Any thread. Throws std::system_error if the program cannot start.
Trial run_trial(const Subject& subject, const Recipe& recipe);

// Runs the recipe, and also gives the points at which it forced a collection, or died trying.
std::pair<Trial, Points> run_traced_trial(const Subject& subject, const Recipe& recipe);

}  // namespace midden::stress
