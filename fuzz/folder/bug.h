// What a campaign finds. Failures with one signature make a case, and cases that shrink to the same
// failure make a bug.

#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fuzz/folder/folder.h"
#include "repro/scenario/failure_rate.h"
#include "repro/scenario/outcome.h"

namespace midden::fuzz {

using Seconds = std::chrono::duration<double>;

// One property over one batch of cases. It repeats exactly.
struct PropertyBatch {
  std::string property;
  std::uint64_t seed = 0;
  std::uint64_t cases = 0;

  // For midden-props.
  std::vector<std::string> arguments() const;
  std::string command() const;
};

// All the failures that share a signature. The details are those of the best one.
struct Case {
  repro::Finding finding{};
  std::optional<std::uint32_t> line{};  // of the failing step, in scenario()
  FindingFolder folder{};
  Lane lane = Lane::midgc;
  repro::Flavour flavour = repro::Flavour::checked;  // in which it replays
  repro::Tier judged = repro::Tier::midden;          // as it was found
  // For a property's own assertion, which its scenario alone does not break.
  std::optional<PropertyBatch> batch{};
  std::optional<std::size_t> memory_limit_bytes{};  // that it was found under; null if unrecorded
  Seconds found_after{};
  std::uint64_t count = 0;
  bool confirmed = false;                        // it failed again in a fresh process
  std::optional<std::size_t> original_steps{};   // null if no input was saved
  std::optional<std::size_t> minimized_steps{};  // null until it has been minimised
  // The signature of the smallest failure of any kind that it shrinks to. Empty if unknown.
  std::string shrinks_to{};
  // Of the minimised scenario. Null if it was not measured, or if the schedule cannot matter.
  std::optional<repro::FailureRate> failure_rate{};

  const std::string& signature() const { return finding.signature; }
  // The smallest input that it has.
  std::optional<std::filesystem::path> scenario() const;
  // For a shell in `directory`, or in the current one if that is empty. Null if it has no input.
  std::optional<std::string> replay_command(const std::filesystem::path& directory) const;
  // Likewise, for any of its files.
  std::string command_to_replay(const std::string& file) const;
};

// Whether `a` is the better one to show: confirmed, minimised, and shorter.
bool is_clearer(const Case& a, const Case& b);

// One mistake in the collector loses the object behind a handle as well as behind a global, so it
// goes by several signatures. Taking them for one bug is a guess, and so every case is kept.
struct Bug {
  Case clearest;
  std::vector<Case> variants;
};

// In the order in which they were found.
std::vector<Bug> group_into_bugs(std::span<const Case> cases);

// Relative to `directory`, or as it is if that is empty.
std::string name_from(const std::filesystem::path& directory, const std::filesystem::path& file);

}  // namespace midden::fuzz
