// `repeat` and `end` are steps like any other, so any sequence of them has a meaning. An `end`
// closes the innermost open loop, if there is one, and the end of the thread closes the rest.

#pragma once

#include <cstddef>
#include <vector>

#include "repro/scenario/scenario.h"

namespace midden::repro {

inline constexpr std::size_t max_loop_depth = 4;

// The index of the `end` that closes the `repeat` at this index, or the count of steps if none
// does.
inline std::size_t end_of_loop(const Steps& steps, std::size_t repeat) {
  std::size_t index = repeat + 1;
  for (std::size_t depth = 1; index != steps.size(); ++index) {
    if (steps[index].op == Op::repeat) ++depth;
    if (steps[index].op == Op::end && --depth == 0) break;
  }
  return index;
}

// Follows a thread's steps in the order of the file.
class LoopNest {
 public:
  // A `repeat` counts as inside its loop, and an `end` as outside.
  void pass(const Step& step) {
    if (step.op == Op::repeat) times_.push_back(times() * step.count);
    if (step.op == Op::end && !times_.empty()) times_.pop_back();
  }

  std::size_t depth() const { return times_.size(); }
  // How often the last step is performed.
  double times() const { return times_.empty() ? 1 : times_.back(); }

 private:
  std::vector<double> times_;
};

}  // namespace midden::repro
