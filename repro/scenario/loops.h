// Loops. `repeat` and `end` are ordinary steps, so they need not be balanced. An `end` closes the
// innermost open loop, if there is one, and the end of the thread closes any that are still open.

#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

#include "repro/scenario/scenario.h"

namespace midden::repro {

inline constexpr std::size_t max_loop_depth = 4;

// Returns the index of the `end` that closes the `repeat` at this index, or steps.size() if none.
inline std::size_t end_of_loop(const Steps& steps, std::size_t repeat) {
  std::size_t index = repeat + 1;
  for (std::size_t depth = 1; index != steps.size(); ++index) {
    if (steps[index].op == Op::repeat) ++depth;
    if (steps[index].op == Op::end && --depth == 0) break;
  }
  return index;
}

// Tracks which loops are open, while the caller goes through a thread's steps in file order.
class LoopNest {
 public:
  // A `repeat` counts as inside its loop, and an `end` as outside.
  void pass(const Step& step) {
    if (step.op == Op::repeat) times_.push_back(times() * step.count);
    if (step.op == Op::end && !times_.empty()) times_.pop_back();
  }

  std::size_t depth() const { return times_.size(); }
  // Returns how many times the step that was last passed will run.
  double times() const { return times_.empty() ? 1 : times_.back(); }

 private:
  std::vector<double> times_;
};

// Goes through a thread's steps in the order in which they run, repeating each loop's body.
class StepCursor {
 public:
  // Returns the index of the next step to run. It skips an `end` that closes a loop.
  std::optional<std::size_t> next(const Steps& steps) {
    while (!loops_.empty() && index_ == loops_.back().end) {
      Loop& loop = loops_.back();
      if (loop.turns_left-- != 0) {
        index_ = loop.body;
      } else {
        index_ = std::min(loop.end + 1, steps.size());
        loops_.pop_back();
      }
    }
    if (index_ == steps.size()) return std::nullopt;
    const std::size_t current = index_++;
    if (steps[current].op == Op::repeat) {
      loops_.push_back({index_, end_of_loop(steps, current), steps[current].count});
      index_ = loops_.back().end;
    }
    return current;
  }

  bool is_in_loop() const { return !loops_.empty(); }
  // Makes the current turn of each open loop its last.
  void finish_loops() {
    for (Loop& loop : loops_) loop.turns_left = 0;
  }

 private:
  struct Loop {
    std::size_t body;
    std::size_t end;
    std::uint32_t turns_left;
  };

  std::size_t index_ = 0;
  std::vector<Loop> loops_;
};

}  // namespace midden::repro
