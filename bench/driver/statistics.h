// Estimates from repeated runs, with two-sided intervals by Student's t.
//
// Values that are all the same give an interval of no width, so counters need no path of their own.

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

// All of these require at least one value.
double mean_of(Values values);
double median_of(Values values);
Estimate estimate_mean(Values values, double confidence);

// Values of the same index are a pair: they were measured side by side, so what the machine was
// doing at the time cancels.
Estimate estimate_difference(Values candidate, Values baseline, double confidence);
// The geometric mean of the pairs' ratios. Zero over zero is 1, and more over zero is infinite.
Estimate estimate_ratio(Values candidate, Values baseline, double confidence);

// The confidence that each of so many intervals needs, for all to hold at once (Bonferroni).
double confidence_of_each(double confidence_of_all, std::size_t intervals);

}  // namespace midden::bench
