#include "bench/driver/statistics.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "bench/driver/requirement.h"

namespace midden::bench::tests {
namespace {

using Figures = std::vector<double>;

TEST(Statistics, AnIntervalAgreesWithTheTableOfT) {
  const Estimate mean = estimate_mean(Figures{1, 2, 3, 4, 5}, 0.95);
  EXPECT_EQ(mean.value, 3);
  EXPECT_NEAR(mean.high, 3 + 2.776 * std::sqrt(0.5), 0.001);
  EXPECT_NEAR(mean.low, 3 - 2.776 * std::sqrt(0.5), 0.001);
  EXPECT_EQ(median_of(Figures{9, 1, 2, 4}), 3);
}

TEST(Statistics, PairingCancelsWhatBothSidesSuffer) {
  const Estimate ratio = estimate_ratio(Figures{1, 10, 100}, Figures{5, 50, 500}, 0.95);
  EXPECT_EQ(ratio.low, 0.2);
  EXPECT_EQ(ratio.high, 0.2);
}

TEST(Statistics, RatiosWithZeroAreDefined) {
  const Figures zeros{0, 0, 0};
  const Figures twos{2, 2, 2};
  EXPECT_EQ(estimate_ratio(zeros, zeros, 0.95).high, 1);
  EXPECT_EQ(estimate_ratio(zeros, twos, 0.95).high, 0);
  EXPECT_TRUE(std::isinf(estimate_ratio(twos, zeros, 0.95).low));
}

// Simulates 200 tables of 20 lines each, and counts those that show a difference on any line.
int tables_that_differ(double true_ratio, double confidence) {
  std::mt19937 random(1);
  std::lognormal_distribution time(0.0, 0.2);
  int tables = 0;
  for (int table = 0; table != 200; ++table) {
    bool differs = false;
    for (int line = 0; line != 20; ++line) {
      Figures candidate(10);
      Figures baseline(10);
      for (double& value : candidate) value = time(random) * (line == 0 ? true_ratio : 1);
      for (double& value : baseline) value = time(random);
      differs |= !estimate_ratio(candidate, baseline, confidence).covers(1);
    }
    tables += differs ? 1 : 0;
  }
  return tables;
}

TEST(Statistics, AWholeTableHasTheStatedConfidence) {
  EXPECT_GT(tables_that_differ(1, 0.95), 100);
  EXPECT_LT(tables_that_differ(1, confidence_of_each(0.95, 20)), 20);
  EXPECT_GT(tables_that_differ(0.5, confidence_of_each(0.95, 20)), 190);
}

TEST(Thresholds, PassFailOrCannotTell) {
  using enum Verdict;
  const Threshold at_most{Relation::at_most, 10};
  EXPECT_EQ(at_most.judge(Estimate::exactly(10), 0), pass);
  EXPECT_EQ(at_most.judge({9, 7, 11}, 1), pass);
  EXPECT_EQ(at_most.judge({9, 6, 12}, 1), Verdict::vacuous);
  EXPECT_EQ(at_most.judge({10.2, 9.9, 10.5}, 1), Verdict::vacuous);
  EXPECT_EQ(at_most.judge({10.2, 10.1, 10.3}, 1), fail);

  const Threshold at_least{Relation::at_least, 10};
  EXPECT_EQ(at_least.judge({11, 9, 13}, 1), pass);
  EXPECT_EQ(at_least.judge({8, 7, 9}, 5), fail);

  const Threshold above{Relation::above, 10};
  EXPECT_EQ(above.judge({12, 11, 13}, 0), pass);
  EXPECT_EQ(above.judge({11, 9, 13}, 5), Verdict::vacuous);
  EXPECT_EQ(above.judge(Estimate::exactly(10), 5), fail);
}

}  // namespace
}  // namespace midden::bench::tests
