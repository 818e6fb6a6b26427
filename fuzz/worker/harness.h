// What a fuzz target does with libFuzzer's inputs, which are the text of scenarios.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "fuzz/generator/target.h"
#include "fuzz/worker/tally.h"
#include "repro/scenario/outcome.h"
#include "repro/scenario/scenario.h"

namespace midden::fuzz {

// Starts the line on which a worker gives the signature of an oracle's finding.
inline constexpr std::string_view signature_prefix = "  signature: ";

// Each writes a scenario's text into `out` and gives its length, or zero if it does not fit. The
// inputs may be anything at all, and may overlap `out`.
std::size_t mutate_text(std::string_view input, std::span<char> out, Target target,
                        std::uint32_t seed);
std::size_t cross_over_text(std::string_view input, std::string_view donor, std::span<char> out,
                            Target target, std::uint32_t seed);

// Runs inputs and keeps their tally.
class Harness {
 public:
  using Runner = repro::Outcome (*)(const repro::Scenario&);

  explicit Harness(Runner runner);

  // Gives the probes that fired, or null if the input was skipped. On a finding it prints the
  // evidence and aborts, so that libFuzzer saves the input.
  std::optional<ProbeCounts> run(std::string_view input);

 private:
  void publish();

  Runner runner_;
  Tally tally_;
  std::optional<SharedTally> shared_;
};

}  // namespace midden::fuzz
