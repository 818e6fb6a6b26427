// Passes over the schedule.
//
// Random change points are drawn as the run goes, so deleting any step moves all the later ones. A
// preemption is tied to its step. So the aim is first to find the failure again under preemptions
// alone, and then to delete those that it can do without.

#include <algorithm>
#include <numeric>

#include "repro/minimize/passes/passes.h"
#include "repro/scenario/preemptions.h"

namespace midden::repro::passes {
namespace {

constexpr unsigned draws_to_lose_seed = 120;
constexpr unsigned draws_per_deletion = 8;

// Ranks the threads at random by reordering them, and preempts them at random. Successive draws
// go from one switch point in 2 to one in 32.
Scenario with_drawn_schedule(Scenario scenario, Search& search, unsigned draw) {
  scenario.schedule = {};
  set_preemptions(scenario, {});
  for (std::size_t i = 1; i < scenario.threads.size(); ++i) {
    std::swap(scenario.threads[i], scenario.threads[search.random() % (i + 1)]);
  }
  for (Steps& steps : scenario.threads) {
    for (Step& step : steps) {
      step.preemptions = search.random();
      for (unsigned halving = 0; halving < draw % 5; ++halving) step.preemptions &= search.random();
    }
  }
  return scenario;
}

// The schedules closest to the old one, for a scenario that has just lost the step at `gap`.
std::vector<Scenario> nearby_schedules(const Scenario& scenario, StepIndex gap, const Step& lost) {
  std::vector<Scenario> nearby;
  const auto add = [&](StepIndex index, std::uint64_t preemptions) {
    nearby.push_back(scenario);
    step_at(nearby.back(), index).preemptions = preemptions;
  };
  const Steps& steps = scenario.threads[gap.thread];
  if (gap.step < steps.size()) {
    // The next step now makes the switch points, such as an attach's, that the lost one made.
    const std::uint64_t next = steps[gap.step].preemptions;
    add(gap, next | lost.preemptions);
    add(gap, next | 1U);
    for (unsigned shift = 1; shift <= 4 && next != 0; ++shift) {
      add(gap, next << shift);
      add(gap, next >> shift);
    }
  }
  if (scenario.schedule.change_period != 0) {
    for (std::uint64_t seed = 1; seed <= draws_per_deletion; ++seed) {
      nearby.push_back(scenario);
      nearby.back().schedule.seed = seed;
    }
  }
  return nearby;
}

bool delete_under_some_schedule(Search& search, StepIndex index) {
  Scenario shorter = search.best();
  erase_step(shorter, index);
  for (Scenario& nearby : nearby_schedules(shorter, index, search.step_at(index))) {
    if (search.attempt(std::move(nearby))) return true;
  }
  for (unsigned draw = 0; draw < draws_per_deletion; ++draw) {
    if (search.attempt(with_drawn_schedule(shorter, search, draw))) return true;
  }
  return false;
}

}  // namespace

void drop_randomness(Search& search) {
  search.attempt_edit([](Scenario& scenario) { scenario.schedule = {}; });
  search.attempt_edit([](Scenario& scenario) { scenario.schedule.change_period = 0; });
  if (search.best().schedule.change_period != 0) return;

  // All that the seed still does is to rank the threads, which their order can do as well.
  constexpr unsigned max_orders = 24;
  const Scenario seeded = search.best();
  std::vector<std::size_t> order(seeded.threads.size());
  std::iota(order.begin(), order.end(), 0);
  for (unsigned i = 0; i < max_orders && search.best().schedule.seed != 0; ++i) {
    if (!std::ranges::next_permutation(order).found) break;
    search.attempt_edit([&](Scenario& scenario) {
      scenario.schedule = {};
      std::ranges::transform(order, scenario.threads.begin(),
                             [&](std::size_t thread) { return seeded.threads[thread]; });
    });
  }
}

void list_change_points(Search& search) {
  if (search.best().schedule.change_period == 0) return;
  const std::optional<Choices> choices = search.record_choices();
  if (!choices) return;
  if (auto listed = with_choices(search.best(), *choices)) search.attempt(std::move(*listed));
}

// The failure may also show under preemptions that need no seed to rank the threads.
void draw_preemptions(Search& search) {
  if (!search.schedule_matters()) return;
  for (unsigned draw = 0; draw < draws_to_lose_seed && search.best().schedule != Schedule{};
       ++draw) {
    search.attempt(with_drawn_schedule(search.best(), search, draw));
  }
}

// A step may be needed only because the schedule shifts without it.
void delete_and_reschedule(Search& search) {
  if (!search.schedule_matters()) return;
  std::vector<StepIndex> positions = search.positions();
  for (std::size_t i = 0; i < positions.size();) {
    if (delete_under_some_schedule(search, positions[i])) {
      delete_preemptions(search);
      positions = search.positions();
    } else {
      ++i;
    }
  }
}

}  // namespace midden::repro::passes
