// What a worker that died left behind.
//
// A worker saves the input that kills it in the folder's unexamined/, where it stays until its case
// is stored. So a failure outlives a campaign that is killed the moment after.

#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "fuzz/campaign/roster.h"
#include "fuzz/folder/bug.h"
#include "repro/launch/process.h"

namespace midden::fuzz {

// Of each property, in one worker. Small, so that even a short shift finishes some.
inline constexpr std::uint64_t cases_per_batch = 250;

struct Death {
  Lane lane = Lane::midgc;
  std::filesystem::path remains{};     // the worker's folder in unexamined/
  std::optional<std::string> input{};  // null if it could not be recovered
  std::optional<PropertyBatch> batch{};
  // Lost if the campaign was killed before it saw the death.
  std::optional<repro::ExitStatus> status{};
  std::string log{};
  bool hung = false;
};

std::filesystem::path remains_of(const Assignment& assignment, const Folder& folder);

// As much as that folder tells. Throws std::runtime_error if no worker can have left it.
Death read_remains(const std::filesystem::path& remains);

}  // namespace midden::fuzz
