// The record of a gate's run: enough to work out every verdict again. It holds no path.

#pragma once

#include <filesystem>
#include <list>
#include <string>

#include "bench/driver/experiment.h"

namespace midden::bench {

struct Evidence {
  std::string objective_name;
  const Json& objective;
  std::string commit;
  std::string compiler;
  const Report& report;
  const std::list<Experiment>& experiments;
};

// Writes NAME-DATE.json into the folder, and gives its path.
std::filesystem::path write_evidence(const Evidence& evidence, const std::filesystem::path& folder);

}  // namespace midden::bench
