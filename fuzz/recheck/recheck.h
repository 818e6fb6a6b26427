// Asks whether a build still has a campaign's bugs.
//
// A fix can merely shift the schedule that showed a bug, so each case also runs under others. How
// many follows from how often it failed when it was stored.

#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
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
  std::optional<std::uint64_t> schedules{};  // null: as many as each case needs
  std::uint64_t seed = 0;
  // Called as each case starts, and as its schedules pass.
  std::function<void(const Case&, std::uint64_t clean, std::uint64_t wanted)> on_progress =
      [](const Case& /*found*/, std::uint64_t /*clean*/, std::uint64_t /*wanted*/) {};
};

struct CaseRecheck {
  Case found;
  Status status = Status::vacuous;
  std::uint64_t schedules = 0;         // the other ones that it passed
  std::optional<double> confidence{};  // that those would have shown the bug, if its rate is known
  std::string explanation{};           // one line
  std::string replay{};                // the command that shows it failing now, if it does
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
Verdict verdict_of(const std::vector<BugRecheck>& bugs);

}  // namespace midden::fuzz
