// Compares two series of one experiment.

#pragma once

#include "bench/driver/experiment.h"

namespace midden::bench {

struct Pairing {
  const Series& candidate;
  const Series& baseline;
};

MIDDEN_JSON_STRUCT(Estimate, value, low, high)

struct Comparison {
  double candidate_median = 0;
  double baseline_median = 0;
  Estimate ratio;
  Estimate difference;
};
MIDDEN_JSON_STRUCT(Comparison, candidate_median, baseline_median, ratio, difference)

// Returns null unless both sides measured the metric.
std::optional<Comparison> compare_on(Pairing sides, const std::string& metric, double confidence);

// Names the side that did not measure the metric, as in "unmeasured in working tree".
std::string explain_unmeasured(Pairing sides, const std::string& metric);

// Adds each phase's change to the report, and names the phase whose time changed most, if any
// changed beyond the noise. The confidence is for all of the phases together.
void report_phases(Report& report, Pairing sides, double confidence);

}  // namespace midden::bench
