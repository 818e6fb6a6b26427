// The state of one minimisation: the simplest failing scenario so far, and what has been tried.

#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <random>
#include <unordered_set>
#include <utility>
#include <vector>

#include "repro/minimize/complexity.h"
#include "repro/minimize/shrink.h"

namespace midden::repro {

class Search {
 public:
  Search(Scenario failing, const Predicate& still_fails, Flavour flavour, const Recorder& record)
      : still_fails_(still_fails), record_(record), flavour_(flavour), best_(std::move(failing)) {}

  // A successful attempt replaces the best scenario, so keep no reference into it across an
  // attempt.
  const Scenario& best() const { return best_; }
  const Steps& steps_of(std::size_t thread) const { return best_.threads[thread]; }
  const Step& step_at(StepIndex index) const { return best_.threads[index.thread][index.step]; }
  // Lists every step, last first, so that deleting one step leaves the rest of the list valid.
  std::vector<StepIndex> positions() const;

  // Adopts the candidate if it is simpler, valid, within the limits and still fails.
  bool attempt(Scenario candidate);

  bool attempt_edit(const std::invocable<Scenario&> auto& edit) {
    Scenario candidate = best_;
    edit(candidate);
    return attempt(std::move(candidate));
  }

  std::uint64_t successes() const { return successes_; }

  // Whether another schedule could give the best scenario another outcome.
  bool schedule_matters() const { return runs_on_fibers(flavour_) && best_.is_concurrent(); }

  // Runs the best scenario, and returns the choices that its schedule made.
  std::optional<Choices> record_choices() const {
    return record_ && schedule_matters() ? record_(best_) : std::nullopt;
  }

  // The generator is seeded from the input, so the same input always gives the same result.
  std::uint64_t random() { return generator_(); }

 private:
  const Predicate& still_fails_;
  const Recorder& record_;
  Flavour flavour_;
  Scenario best_;
  Complexity complexity_ = complexity_of(best_);
  std::unordered_set<std::size_t> tried_;  // hashes of the candidates' texts
  std::uint64_t successes_ = 0;
  std::mt19937_64 generator_{best_.schedule.seed};
};

// Moves a number from `failing` towards `ideal`, for as long as `attempt` accepts the new values.
void approach(std::uint64_t failing, std::uint64_t ideal,
              const std::function<bool(std::uint64_t)>& attempt);

inline Step& step_at(Scenario& scenario, StepIndex index) {
  return scenario.threads[index.thread][index.step];
}

auto iterator_at(auto& vector, std::size_t index) {
  return vector.begin() + static_cast<std::ptrdiff_t>(index);
}

inline void erase_step(Scenario& scenario, StepIndex index) {
  Steps& steps = scenario.threads[index.thread];
  steps.erase(iterator_at(steps, index.step));
}

}  // namespace midden::repro
