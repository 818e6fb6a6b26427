#pragma once

#include <algorithm>
#include <chrono>
#include <optional>
#include <string_view>

#include "repro/scenario/cost.h"
#include "repro/scenario/text.h"

namespace midden::repro {

// Decides when a run has hung. There are two ways:
//
// - It makes no progress for the time limit.
// - It makes progress, but outlasts both the time limit and many times its estimated work. This
//   catches a collector that collects for ever, without blaming a big scenario on a slow machine.
class HangJudge {
 public:
  using Time = std::chrono::milliseconds;

  // `scenario` is the scenario's text, which must outlive the judge.
  HangJudge(std::string_view scenario, Time time_limit)
      : scenario_(scenario), time_limit_(time_limit) {}

  // The run has begun a step or a cycle.
  void note_progress() { progressed_at_ = now_; }
  // A run of a series has ended, and the next gets the full limits.
  void note_end_of_run() { started_at_ = progressed_at_ = now_; }

  // Call this often, with the runner's running time.
  bool has_hung(Time now) {
    now_ = now;
    is_stuck_ = now - progressed_at_ >= time_limit_;
    return is_stuck_ || (now - started_at_ >= time_limit_ && now - started_at_ >= run_limit());
  }

  // Returns the limit that a run which has hung went past.
  Time limit_passed() const { return is_stuck_ ? time_limit_ : run_limit_.value_or(time_limit_); }

 private:
  // No machine is this much slower than the one that the estimates assume.
  static constexpr int worst_slowdown = 30;

  // Few runs last long enough to need this, so the scenario is parsed only when one does.
  Time run_limit() {
    if (run_limit_) return *run_limit_;
    const ParseResult result = parse_scenario(scenario_);
    const auto* const parsed = std::get_if<ParsedScenario>(&result);
    const Cost cost = parsed != nullptr ? estimate_cost(parsed->scenario) : Cost{};
    return run_limit_.emplace(
        std::max(time_limit_, std::chrono::ceil<Time>(worst_slowdown * cost.work)));
  }

  std::string_view scenario_;
  Time time_limit_;
  std::optional<Time> run_limit_;
  bool is_stuck_ = false;
  Time now_{};
  Time started_at_{};
  Time progressed_at_{};
};

}  // namespace midden::repro
