// A bound, and whether an estimate meets it.

#pragma once

#include <array>
#include <cstdint>

#include "bench/driver/statistics.h"
#include "support/verdict.h"

namespace midden::bench {

enum class Relation : std::uint8_t { at_most, at_least, below, above };
inline constexpr std::array relation_names{"at_most", "at_least", "below", "above"};

struct Threshold {
  Relation relation = Relation::at_most;
  double bound = 0;

  bool is_upper() const { return relation == Relation::at_most || relation == Relation::below; }

  // Fails if all of the interval misses the bound. Passes if the estimate meets the bound and the
  // interval overhangs it by at most `allowance`; `below` and `above` allow no overhang. Anything
  // else is vacuous: the runs were too noisy to tell.
  Verdict judge(const Estimate& estimate, double allowance) const;
};

}  // namespace midden::bench
