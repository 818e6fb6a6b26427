// Two series of one experiment, compared.

#pragma once

#include <optional>
#include <string>

#include "bench/driver/experiment.h"
#include "bench/driver/statistics.h"

namespace midden::bench {

struct Pairing {
  const Series& candidate;
  const Series& baseline;

  bool operator==(const Pairing& other) const {
    return &candidate == &other.candidate && &baseline == &other.baseline;
  }
};

struct Comparison {
  double candidate;  // medians
  double baseline;
  Estimate ratio;
  Estimate difference;
};

// Null unless both sides measured the metric.
std::optional<Comparison> compare_on(Pairing sides, const std::string& metric, double confidence);

// "unmeasured in working tree". Requires that one side did not measure it.
std::string explain_unmeasured(Pairing sides, const std::string& metric);

Json json_of(const Estimate& estimate);
Json json_of(const Comparison& comparison);

// Adds to the report each phase's change, and the phase whose time changed most, if any changed
// beyond the noise. The confidence is for all of the phases together.
void report_phases(Report& report, Pairing sides, double confidence);

}  // namespace midden::bench
