// How a trial differs from a plain run.

#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "fuzz/stress/trial.h"

namespace midden::stress {

enum class Symptom : std::uint8_t { stale_access, verify, timeout, crash, status, output };

struct Failure {
  Symptom symptom;
  std::string signature;  // the same for one bug under any seed
  std::string report;     // whole lines
};

// Nothing if the two are alike.
std::optional<Failure> compare(const Subject& subject, const Trial& plain, const Trial& trial);

// "exit status 70", "signal 11 (Segmentation fault)"
std::string describe(repro::ExitStatus status);

}  // namespace midden::stress
