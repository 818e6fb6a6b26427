// Asks whether a build still has a campaign's bugs.
//
// A fix can merely shift the schedule that showed a bug, so each case also runs under fresh ones.

#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "fuzz/folder/bug.h"
#include "fuzz/folder/build.h"
#include "fuzz/folder/summary.h"

namespace midden::fuzz {

// From best to worst.
enum class Status : std::uint8_t { fixed, vacuous, failing };
inline constexpr auto status_names =
    std::to_array<std::string_view>({"fixed", "vacuous", "failing"});

constexpr std::string_view name_of(Status status) {
  return status_names[static_cast<std::size_t>(status)];
}

struct RecheckOptions {
  std::uint64_t schedules = 1000;
  std::uint64_t seed = 0;
  std::function<void(const Case&)> on_start = [](const Case& /*found*/) {};
};

struct CaseRecheck {
  Case found;
  Status status = Status::vacuous;
  std::uint64_t schedules = 0;  // the fresh ones that it passed
  std::string explanation{};    // one line
  std::string replay{};         // the command that shows it failing now, if it does
  Tally tally{};
};

struct BugRecheck {
  std::vector<CaseRecheck> cases;  // the clearest, and then its variants

  Status status() const;
};

// Throws std::runtime_error if the build lacks a program, or a stored scenario cannot be read.
BugRecheck recheck(const Bug& bug, const Build& build, const RecheckOptions& options);

// Of a death in unexamined/. It was never confirmed, so it is failing or vacuous.
BugRecheck recheck_unexamined(const std::filesystem::path& remains, const Build& build,
                              const RecheckOptions& options);

// With no bug to recheck, it is vacuous.
repro::Verdict verdict_of(const std::vector<BugRecheck>& bugs);

}  // namespace midden::fuzz
