// How a trial differs from a plain run.

#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "fuzz/stress/culprit.h"
#include "fuzz/stress/trial.h"

namespace midden::stress {

enum class Symptom : std::uint8_t { stale_access, verify, timeout, crash, status, output };

// What the program does when no collection is forced.
struct Baseline {
  Trial plain;
  // These take a run with an instrument on.
  std::uint64_t points = 0;  // that it passes; zero if it printed no summary
  std::set<int> signals{};
};

struct Failure {
  Symptom symptom;
  std::string headline;  // with nothing that differs from seed to seed
  std::string report;    // whole lines
  CallPath culprits{};

  // "stale write in set_field < make_closure"
  std::string signature() const;
  // One path may be longer than the other, if its collection came further from the fault.
  bool is_same_bug_as(const Failure& other) const;
  // An instrument's report is proof of a bug. Any other difference may have other causes.
  bool is_proof() const { return symptom == Symptom::stale_access || symptom == Symptom::verify; }
};

// What an instrument, a check or a sanitiser reported, if one did.
std::optional<Failure> reported_failure(const Trial& trial);

// Nothing if the trial is like a plain run.
std::optional<Failure> compare(const Subject& subject, const Baseline& baseline,
                               const Trial& trial);

// "exit status 70", "signal 11 (Segmentation fault)"
std::string describe(ExitStatus status);

}  // namespace midden::stress
