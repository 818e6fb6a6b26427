#include "fuzz/generator/thread_events.h"

namespace midden::fuzz {
namespace {

using repro::Op;
using repro::Root;
using repro::RootKind;
using repro::Scenario;
using repro::Step;
using repro::Steps;

// These are numbers of `stall` steps, each of which sleeps for 2 ms.
constexpr std::uint32_t almost_as_long_as_a_fork_waits = 42;
constexpr std::uint32_t longer_than_helpers_idle = 270;

constexpr Root own{RootKind::rooted, repro::roots_per_kind - 1};

// Inserts `run` at a random index, no lower than `first`. Returns the index just after the run.
std::size_t insert_run(Steps& steps, const Steps& run, Random& random, std::size_t first = 0) {
  const std::size_t at = first + random.below(steps.size() - first + 1);
  steps.insert(steps.begin() + static_cast<std::ptrdiff_t>(at), run.begin(), run.end());
  return at + run.size();
}

std::uint32_t draw_thread(const Scenario& scenario, Random& random) {
  return random.below(scenario.threads.size());
}

// Returns steps that perform the op. They may first enter native code, open a no-collection scope,
// or both.
Steps in_any_state(Op op, Random& random) {
  Steps run;
  const bool in_scope = random.one_in(4);
  if (in_scope) run.push_back({.op = Op::forbid});
  if (random.one_in(3)) run.push_back({.op = Op::enter_native});
  run.push_back({.op = op});
  if (in_scope) run.push_back({.op = Op::allow});
  return run;
}

// Makes thread `other` perform `run` while a different thread forks. Real threads might not overlap
// by themselves, so the forking thread waits for a signal that `other` has reached `run`.
void add_fork_beside(Scenario& scenario, std::uint32_t other, Steps run, Random& random) {
  const Step ready{.op = Op::signal, .count = repro::max_signals - 2};
  run.insert(run.begin(), {{.op = Op::alloc, .to = own, .shape = repro::Shape::pair}, ready});
  insert_run(scenario.threads[other], run, random);

  const std::size_t count = scenario.threads.size();
  Steps forking = in_any_state(Op::fork, random);
  forking.insert(forking.begin(), {.op = Op::await, .count = ready.count});
  forking.push_back({.op = Op::signal, .count = repro::max_signals - 1});
  insert_run(scenario.threads[(other + 1 + random.below(count - 1)) % count], forking, random);
}

void add_fork(Scenario& scenario, Random& random) {
  const std::uint32_t thread = draw_thread(scenario, random);
  if (scenario.threads.size() == 1 || random.one_in(3)) {
    insert_run(scenario.threads[thread], in_any_state(Op::fork, random), random);
  } else if (random.one_in(2)) {
    add_fork_beside(scenario, thread, {{.op = Op::await, .count = repro::max_signals - 1}}, random);
  } else {
    // The other thread continues with its own steps, so the fork may happen during any of them.
    add_fork_beside(scenario, thread, {}, random);
  }
}

void add_cancellation(Scenario& scenario, Random& random) {
  const std::uint32_t victim = draw_thread(scenario, random);
  const std::uint32_t sender = random.one_in(2) ? victim : draw_thread(scenario, random);
  const std::size_t sent =
      insert_run(scenario.threads[sender], {{.op = Op::cancel_thread, .count = victim}}, random);
  insert_run(scenario.threads[victim], in_any_state(Op::test_cancel, random), random,
             sender == victim ? sent : 0);
}

// Returns steps that start the helpers, wait until they exit for lack of work, and then need them
// again. The tree is big enough that a major starts the helpers.
Steps outwait_helpers() {
  return {{.op = Op::tree, .to = own, .count = 40'000},
          {.op = Op::major},
          {.op = Op::repeat, .count = longer_than_helpers_idle},
          {.op = Op::stall},
          {.op = Op::end},
          {.op = Op::major}};
}

Steps draw_work_with_no_safepoint(Random& random) {
  const Root held{
      random.pick({RootKind::handle, RootKind::handle, RootKind::pin, RootKind::global}), 0};
  switch (random.below(4)) {
    case 0: return {{.op = Op::ring, .to = held, .from = own}};
    case 1: return {{.op = Op::id, .from = held}};
    default: return {{.op = Op::drop, .to = held}, {.op = Op::move, .to = held, .from = own}};
  }
}

// Returns steps that avoid safepoints until another thread's fork stops waiting for this thread.
// They sleep through most of the wait and then loop, so the fork can happen at any instruction of
// the loop.
Steps outwait_fork(Random& random) {
  Steps run{{.op = random.one_in(3) ? Op::forbid : Op::yield},
            {.op = Op::repeat, .count = almost_as_long_as_a_fork_waits},
            {.op = Op::stall},
            {.op = Op::end},
            {.op = Op::repeat, .count = 500'000}};
  for (int i = 0; i != 2; ++i) {
    for (const Step& step : draw_work_with_no_safepoint(random)) run.push_back(step);
  }
  run.insert(run.end(), {{.op = Op::end}, {.op = Op::allow}});
  return run;
}

}  // namespace

void add_thread_events(Scenario& scenario, Random& random) {
  for (std::uint32_t left = random.between(1, 3); left > 0; --left) {
    switch (random.below(3)) {
      case 0: add_fork(scenario, random); break;
      case 1: add_cancellation(scenario, random); break;
      default: {
        Steps& steps = scenario.threads[draw_thread(scenario, random)];
        insert_run(steps, in_any_state(Op::exit_thread, random), random);
      }
    }
  }
}

void add_long_wait(Scenario& scenario, Random& random) {
  const std::uint32_t thread = draw_thread(scenario, random);
  if (random.one_in(4)) {
    insert_run(scenario.threads[thread], outwait_helpers(), random);
    return;
  }
  if (scenario.threads.size() == 1) scenario.threads.emplace_back();
  add_fork_beside(scenario, thread, outwait_fork(random), random);
}

}  // namespace midden::fuzz
