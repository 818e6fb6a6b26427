// Runs a fuzz target's inputs, and keeps their tally.

#pragma once

#include <optional>
#include <string_view>

#include "fuzz/worker/lane.h"
#include "repro/scenario/outcome.h"
#include "repro/scenario/scenario.h"
#include "repro/tally/tally.h"

namespace midden::fuzz {

// Starts the line on which a worker gives the signature of an oracle's finding.
inline constexpr std::string_view signature_prefix = "  signature: ";

class Harness {
 public:
  using Runner = repro::Outcome (*)(const repro::Scenario&);

  // Once libFuzzer has installed its signal handlers.
  Harness(Lane lane, Runner runner);

  // Gives the probes that fired, or null if the input was skipped. On a finding it prints the
  // evidence and aborts, so that libFuzzer saves the input.
  std::optional<ProbeCounts> run(std::string_view input);

 private:
  Lane lane_;
  Runner runner_;
  repro::TallyKeeper keeper_;
};

}  // namespace midden::fuzz
