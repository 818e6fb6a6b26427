// Judges from the probe counts what the instruments exercised, and whether the run proves anything.

#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "midden/internal/flavour.h"
#include "midden/probes.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// Returns an error message if `list` names something that is neither a counter nor a probe.
std::optional<std::string> requirement_error(std::string_view list);

// The combined evidence from all of the process's instrumented heaps.
struct Evidence {
  bool had_heap = false;
  bool had_zeal = false;
  std::set<std::string> required;
  ProbeCounts probes;
};

// Adds the names in `list` to the required counters. Requires a list with no requirement_error.
void require(Evidence& evidence, std::string_view list);

struct Verdict {
  std::string summary;  // complete lines, each ending in a newline
  bool requirements_met;
};

Verdict judge(const Evidence& run);

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
