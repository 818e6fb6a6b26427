#include "repro/scenario/reschedule.h"

#include <array>
#include <bit>
#include <random>

namespace midden::repro {

// A fix that adds or removes a switch point moves the window in which the bug struck. So half of
// the schedules stay close to the old one, and shift its preemptions. The others start afresh.
Scenario rescheduled(Scenario scenario, std::uint64_t seed) {
  constexpr std::array change_periods{0U, 2U, 3U, 4U, 8U, 16U, 32U, 64U};
  constexpr int max_shift = 4;
  std::mt19937_64 random(seed);

  bool is_preempted = false;
  const bool stays_close = random() % 2 == 0;
  for (Steps& steps : scenario.threads) {
    for (Step& step : steps) {
      is_preempted = is_preempted || step.preemptions != 0;
      const int shift = static_cast<int>(random() % (2 * max_shift + 1)) - max_shift;
      if (stays_close) step.preemptions = std::rotl(step.preemptions, shift);
    }
  }
  if (!stays_close || !is_preempted) {
    scenario.schedule = {.seed = 1 + random() % 1'000'000'000,
                         .change_period = change_periods[random() % change_periods.size()]};
  }
  return scenario;
}

}  // namespace midden::repro
