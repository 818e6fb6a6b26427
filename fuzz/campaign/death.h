// What a worker that died left behind.
//
// A worker saves the input that kills it in the folder's unexamined/, and the campaign adds the log
// and the exit status as soon as it sees the death. They stay until the case is stored, so a
// failure outlives a campaign that is killed the moment after.

#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "fuzz/campaign/roster.h"
#include "fuzz/folder/bug.h"
#include "support/machine_trouble.h"

namespace midden::fuzz {

// Of each property, in one worker. Small, so that even a short shift finishes some.
inline constexpr std::uint64_t cases_per_batch = 250;

inline constexpr std::size_t max_log_bytes = 256U << 10U;

struct Death {
  Lane lane = Lane::midgc;
  std::filesystem::path remains{};     // the worker's folder in unexamined/
  std::optional<std::string> input{};  // null if it could not be recovered
  std::optional<PropertyBatch> batch{};
  // Lost if the campaign was killed before it saw the death.
  std::optional<ExitStatus> status{};
  std::string log{};
  bool hung = false;
  // Set if the machine, and not the collector, ended the worker. Nothing of it is then on disk.
  std::optional<MachineTrouble> trouble{};
  std::optional<std::size_t> memory_limit_bytes{};
};

std::filesystem::path remains_of(const Assignment& assignment, const Folder& folder);

// The input in that folder, if there is one.
std::optional<std::filesystem::path> input_in(const std::filesystem::path& remains);

// Stores all but the input.
void store_remains(const Death& death);

// As much as that folder tells. Throws std::runtime_error if no worker can have left it.
Death read_remains(const std::filesystem::path& remains);

}  // namespace midden::fuzz
