// Other schedules for a scenario: how they are made, how many a race needs, and replay under them.

#include <gtest/gtest.h>

#include <random>
#include <set>

#include "repro/scenario/failure_rate.h"
#include "repro/scenario/reschedule.h"
#include "repro/scenario/scenario_file.h"
#include "repro/scenario/text.h"

namespace midden::repro {
namespace {

Scenario preempted_scenario() {
  return scenario_from_text("case", "midden-scenario 1\nthread\nalloc r0 pair @20\nthread\nminor\n")
      .scenario;
}

TEST(Schedules, SeriesFromNearbySeedsShareNone) {
  const Scenario scenario = without_schedule(preempted_scenario());
  std::set<std::uint64_t> seeds;
  for (std::uint64_t series = 0; series != 4; ++series) {
    for (std::uint64_t i = 0; i != 100; ++i)
      seeds.insert(rescheduled(scenario, first_seed_of_series(series) + i).schedule.seed);
  }
  EXPECT_EQ(seeds.size(), 400);
}

TEST(Schedules, AreFreshOrShiftedByEveryDistance) {
  std::set<std::uint64_t> shifted;
  for (std::uint64_t seed = 0; seed != 1000; ++seed) {
    const Scenario other = rescheduled(preempted_scenario(), seed);
    EXPECT_EQ(lists_preemptions(other), other.schedule.seed == 0);
    if (lists_preemptions(other)) shifted.insert(other.threads[0][0].preemptions);
  }
  EXPECT_EQ(shifted.size(), 2 * max_preemption_shift + 1);
}

// Measures a simulated race as a campaign does, and then rechecks it with the bug still there.
TEST(Schedules, StatedConfidenceIsWhatARecheckAchieves) {
  constexpr int trials = 20'000;
  constexpr double rate = 1.0 / 2000;
  std::mt19937_64 random(std::random_device{}());
  const auto clean_runs = [&](double chance) {
    return std::geometric_distribution<std::uint64_t>(chance)(random);
  };
  int missed_in_few = 0;
  int missed_when_halved = 0;
  double expected_in_few = 0;
  for (int trial = 0; trial != trials; ++trial) {
    FailureRate measured{.needs_shifted = true};
    for (; measured.failures != 8; ++measured.failures) measured.schedules += clean_runs(rate) + 1;
    const std::uint64_t few = measured.schedules / 4;
    expected_in_few += 1 - measured.confidence_after(few);
    missed_in_few += clean_runs(rate) >= few ? 1 : 0;
    missed_when_halved += clean_runs(rate / 2) >= measured.schedules_needed() ? 1 : 0;
  }
  EXPECT_NEAR(missed_in_few, expected_in_few, expected_in_few / 8);
  EXPECT_LT(missed_when_halved, 3 * trials * (1 - wanted_confidence));
}

TEST(Schedules, OneFailureIsEnoughForTheLeastConfidence) {
  const FailureRate rate{.failures = 1, .schedules = 90'000};
  EXPECT_GE(rate.confidence_after(rate.schedules_needed()), least_confidence);
  EXPECT_EQ((FailureRate{.schedules = 90'000}).confidence_after(1'000'000), 0);
  EXPECT_EQ(rarest_ruled_out(20'000), 2895);
}

}  // namespace
}  // namespace midden::repro
