// Runs a program under many seeds, and narrows each distinct failure.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "fuzz/stress/failure.h"
#include "fuzz/stress/trial.h"
#include "repro/scenario/outcome.h"

namespace midden::stress {

struct Plan {
  Subject subject;
  std::uint64_t first_seed = 1;
  std::size_t seeds = 20;
  std::size_t jobs = 1;
  std::string zeal{};  // empty: each run forces up to about a thousand collections
  bool protect = true;
  bool verify = true;
};

// All the failures of one bug. The details are of the lowest seed's.
struct Finding {
  Failure failure;
  std::vector<std::uint64_t> seeds;
  Recipe recipe;                               // the narrowest that is known to fail
  std::optional<std::size_t> forced_before{};  // if it was narrowed: from how many collections
  bool minimal = false;
  std::size_t replays = 0;
  std::size_t replays_failed = 0;
};

struct Result {
  std::size_t runs = 0;
  // Over the runs that lived to print a summary.
  std::size_t summaries = 0;
  std::uint64_t forced = 0;
  std::uint64_t copying_minors = 0;
  std::uint64_t moved = 0;
  std::vector<Finding> findings{};
  // Differences that could not be put down to forced collections. There are none without a finding.
  std::vector<std::string> doubts{};

  // A program may be meant to fail, but the user must hear that it did.
  int plain_status = 0;
  std::string plain_last_words{};

  // Why a run without findings proves nothing, if it does.
  std::optional<std::string> shortfall() const;
  Verdict verdict() const;
};

// Shows progress on stderr. Throws std::runtime_error if the program cannot start, if it has no
// plain behaviour to compare with, or if there are doubts and no finding.
Result run_stress(const Plan& plan);

}  // namespace midden::stress
