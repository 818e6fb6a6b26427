// Estimates from repeated runs, with two-sided confidence intervals by Student's t.
//
// Values that are all equal give an interval of no width, so exact counters need no special case.

#pragma once

#include <span>

namespace midden::bench {

inline constexpr double default_confidence = 0.95;

using Values = std::span<const double>;

struct Estimate {
  double value = 0;
  double low = 0;
  double high = 0;

  static Estimate exactly(double value) { return {value, value, value}; }

  bool covers(double number) const { return low <= number && number <= high; }
};

// Each of these functions requires at least one value.
double median_of(Values values);
Estimate estimate_mean(Values values, double confidence);

// Values with the same index form a pair. They were measured one after the other, so whatever else
// the machine was doing affects both and cancels out.
Estimate estimate_difference(Values candidate, Values baseline, double confidence);
// Returns the geometric mean of the pairs' ratios. 0/0 counts as 1, and any other x/0 as infinite.
Estimate estimate_ratio(Values candidate, Values baseline, double confidence);

// Returns the confidence that each interval needs if all are to hold at once (the Bonferroni
// correction).
double confidence_of_each(double confidence_of_all, std::size_t intervals);

}  // namespace midden::bench
