#include "repro/scenario/reschedule.h"

#include <algorithm>
#include <array>
#include <bit>
#include <random>
#include <utility>

#include "repro/scenario/preemptions.h"

namespace midden::repro {
namespace {

void shift_preemptions(Scenario& scenario, std::mt19937_64& random) {
  const auto any_shift = [&] {
    return static_cast<int>(random() % (2 * max_preemption_shift + 1)) - max_preemption_shift;
  };
  for (Steps& steps : scenario.threads) {
    for (Step& step : steps) {
      if (step.preemptions != 0) step.preemptions = std::rotl(step.preemptions, any_shift());
      for (Preemption& listed : step.listed_preemptions)
        listed.point = static_cast<std::uint32_t>(
            std::max(std::int64_t{listed.point} + any_shift(), std::int64_t{0}));
      set_preemptions(step, preemptions_of(step));  // sorts them again
    }
  }
}

}  // namespace

Scenario rescheduled(Scenario scenario, std::uint64_t seed) {
  constexpr std::array change_periods{0U, 2U, 3U, 4U, 8U, 16U, 32U, 64U, 256U};
  std::mt19937_64 random(seed);
  if (random() % shifted_schedule_period == 0 && lists_preemptions(scenario)) {
    shift_preemptions(scenario, random);
    return scenario;
  }
  scenario = without_schedule(std::move(scenario));
  scenario.schedule = {.seed = 1 + random() % 1'000'000'000,
                       .change_period = change_periods[random() % change_periods.size()]};
  return scenario;
}

bool lists_preemptions(const Scenario& scenario) { return preemption_count(scenario) != 0; }

Scenario without_schedule(Scenario scenario) {
  scenario.schedule = {};
  set_preemptions(scenario, {});
  return scenario;
}

std::uint64_t first_seed_of_series(std::uint64_t seed) { return std::mt19937_64(seed)(); }

}  // namespace midden::repro
