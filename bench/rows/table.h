// The benchmark's rows.

#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "bench/rows/trial.h"

namespace midden::bench {

// What a row is there to measure. A run in which it did not happen is vacuous.
struct Subject {
  std::string_view claim;
  bool (*happened)(const Measurement&);
};

// With many, the schedule decides when cycles fall, and no counter repeats.
enum class Mutators : std::uint8_t { one, many };

struct Row {
  std::string_view name;
  std::string_view group;
  void (*run)(Trial&);
  Subject subject;
  std::string_view shape;
  Mutators mutators = Mutators::one;
};

std::span<const Row> row_table();

}  // namespace midden::bench
