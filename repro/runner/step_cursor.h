// A place in a thread's steps and loops. It is on no stack, so a new thread can go on from it.

#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "repro/scenario/loops.h"

namespace midden::repro {

class StepCursor {
 public:
  // The index of the step to perform. An `end` that closes a loop is passed over.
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
