#pragma once

#include <chrono>
#include <optional>
#include <string_view>

namespace midden::repro {

// Decides when a runner has hung. A run has if it makes no progress for the time limit. It also has
// if it goes on past both that limit and many times its estimated work, as a collector does that
// collects for ever. So a big scenario on a slow machine is no hang.
class HangJudge {
 public:
  // `scenario` is its text, and must outlive the judge.
  HangJudge(std::string_view scenario, std::chrono::milliseconds time_limit)
      : scenario_(scenario), time_limit_(time_limit), limit_passed_(time_limit) {}

  // The run has begun a step or a cycle.
  void note_progress() { progressed_at_ = now_; }
  // The next run of a series starts afresh.
  void note_end_of_run() { started_at_ = progressed_at_ = now_; }

  // Call often, with the runner's running time.
  bool has_hung(std::chrono::milliseconds now);
  std::chrono::milliseconds limit_passed() const { return limit_passed_; }

 private:
  std::string_view scenario_;
  std::chrono::milliseconds time_limit_;
  std::optional<std::chrono::milliseconds> limit_on_whole_run_;  // worked out when first needed
  std::chrono::milliseconds limit_passed_;
  std::chrono::milliseconds now_{};
  std::chrono::milliseconds started_at_{};
  std::chrono::milliseconds progressed_at_{};
};

}  // namespace midden::repro
