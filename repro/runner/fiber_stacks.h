// The fibers' stacks, laid out for a debugger to find.

#pragma once

#include <cstdint>

#include "repro/scenario/step.h"

namespace midden::repro {

// repro/gdb/fibers.py reads this by its members' names.
struct FiberStack {
  enum class State : std::uint8_t { unused, unstarted, running, suspended };

  char* top = nullptr;
  State state = State::unused;
  // The registers of Fiber::switch_to, from which a debugger unwinds a suspended fiber.
  const void* pc = nullptr;
  const void* sp = nullptr;
  const void* fp = nullptr;
};

// Stacks are kept for the life of the process: mapping one costs more than a short run does.
// Plain arrays, because a debugger can index them without the standard library's help.
struct FiberStacks {
  FiberStack threads[max_threads];
  FiberStack helpers[max_helper_fibers];
};
extern FiberStacks fiber_stacks;

}  // namespace midden::repro
