// What the instruments exercised, and whether that proves anything. It all follows from the probes.

#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "midden/internal/flavour.h"
#include "midden/probes.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// Why this is no list of counters and probes, if it is not.
std::optional<std::string> requirement_error(std::string_view list);

// Of all the process's instrumented heaps.
struct Evidence {
  bool had_heap = false;
  bool had_zeal = false;
  std::set<std::string> required;
  ProbeCounts probes;
};

// Requires a valid list.
void require(Evidence& evidence, std::string_view list);

struct Verdict {
  std::string summary;  // whole lines
  bool requirements_met;
};

Verdict judge(const Evidence& evidence);

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
