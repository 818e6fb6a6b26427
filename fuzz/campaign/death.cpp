#include "fuzz/campaign/death.h"

#include <fmt/core.h>

#include <cstdlib>
#include <stdexcept>

#include "fuzz/folder/files.h"

namespace midden::fuzz {

std::filesystem::path remains_of(const Assignment& assignment, const Folder& folder) {
  return folder.unexamined() / fmt::format("{}.{}", name_of(assignment.lane), assignment.seed);
}

Death read_remains(const std::filesystem::path& remains) {
  const std::optional<Lane> lane = lane_named(remains.stem().string());
  if (!lane || !remains.has_extension()) {
    throw std::runtime_error(
        fmt::format("{}: expected a folder named LANE.SEED", remains.string()));
  }
  Death death{.lane = *lane, .remains = remains};
  const std::vector<std::filesystem::path> inputs = entries_of(remains);
  if (inputs.empty()) return death;

  death.input = read_if_present(inputs.front());
  if (lane == Lane::properties) {
    // midden-props names a counterexample after its property.
    const std::string seed = remains.extension().string().substr(1);
    death.batch = {inputs.front().stem(), std::strtoull(seed.c_str(), nullptr, 10),
                   cases_per_batch};
  }
  return death;
}

}  // namespace midden::fuzz
