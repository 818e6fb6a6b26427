// What is reported of a run. The driver learns this table from the worker, so a new metric needs
// only its line in metrics.cpp.
//
// Objectives and evidence refer to metrics by name, so a name is never given a new meaning.

#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bench/rows/trial.h"

namespace midden::bench {

enum class Nature : std::uint8_t {
  noisy,  // differs from run to run
  phase,  // noisy, and one of the nine parts of the total pause
  count,  // with one mutator, the same in every run and on every machine
  cost,   // a count of which more is worse, so the ratchet holds it
};

struct Metric {
  // Null: this run did not measure it.
  using Value = std::optional<double>;

  std::string name;
  std::string_view unit;
  Nature nature;
  std::function<Value(const Measurement&)> value_of;
  std::string meaning;
};

std::vector<Metric> metric_table();

// By how much the cycles' accounts fail to add up, the final major's included.
std::uint64_t unconserved_bytes(const Measurement& run);

}  // namespace midden::bench
