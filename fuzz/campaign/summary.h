// What a campaign has exercised and found so far, and the verdict that follows.

#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fuzz/campaign/folder.h"
#include "fuzz/campaign/plan.h"
#include "fuzz/worker/tally.h"
#include "repro/scenario/outcome.h"

namespace midden::fuzz {

// All the failures that share a signature. The details are the first one's.
struct Bug {
  repro::Finding finding{};
  FindingFolder folder{};
  Target target = Target::midgc;
  Seconds found_after{};
  std::uint64_t count = 0;
  bool confirmed = false;                        // it failed again in a fresh process
  std::optional<std::size_t> original_steps{};   // null if no input was saved
  std::optional<std::size_t> minimized_steps{};  // null until it has been minimised
  std::string report{};                          // whole lines, for a person
};

struct TargetSummary {
  Target target = Target::midgc;
  Tally tally{};

  // What the target failed to exercise, if that leaves it vacuous.
  std::optional<std::string_view> shortfall() const;
};

enum class State : std::uint8_t { running, finished, interrupted };

struct Summary {
  std::filesystem::path folder{};
  std::string started{};
  std::uint32_t seed = 0;
  std::size_t jobs = 0;
  State state = State::running;
  Seconds elapsed{};
  std::vector<TargetSummary> targets{};
  std::vector<Bug> bugs{};

  Tally total() const;
  repro::Verdict verdict() const;
};

}  // namespace midden::fuzz
