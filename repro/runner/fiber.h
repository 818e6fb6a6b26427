// Fibers: stacks that one OS thread switches between with Boost.Context. ASan is told of each
// switch.

#pragma once

#include <boost/context/detail/fcontext.hpp>
#include <cstddef>
#include <functional>

#include "repro/scenario/step.h"

namespace midden::repro {

// A fiber's stack, described for a debugger. repro/gdb/fibers.py reads the members by name.
struct FiberStack {
  enum class State : std::uint8_t { unused, unstarted, running, suspended };

  char* top = nullptr;
  State state = State::unused;
  // The registers inside Fiber::switch_to, from which a debugger unwinds a suspended fiber.
  const void* pc = nullptr;
  const void* sp = nullptr;
  const void* fp = nullptr;
};

// The stacks are kept for the life of the process, because mapping one takes longer than a short
// run. They are in plain arrays, which a debugger can index without the standard library's help.
struct FiberStacks {
  FiberStack threads[max_threads];
  FiberStack helpers[max_helper_fibers];
};
extern FiberStacks fiber_stacks;

// This uses Boost's low-level contexts. boost::context::fiber would unwind a fiber that a finding
// has abandoned, and so run the destructors of a broken heap.
class Fiber {
 public:
  // Makes a Fiber that stands for the calling thread's own stack.
  Fiber() = default;
  // Uses stack number `index`, which no other live fiber may have. `body` must never return.
  Fiber(std::size_t index, std::function<void()> body);

  // Requires that this fiber is running. Returns when another switches back to it.
  void switch_to(Fiber& next);
  // Tells a debugger that nothing will switch to this fiber again.
  void mark_ended() { stack_->state = FiberStack::State::unused; }

 private:
  struct Handover {
    Fiber* from;
    Fiber* to;
  };

  static void enter(boost::context::detail::transfer_t transfer);
  static Fiber& arrive(boost::context::detail::transfer_t transfer, void* fake_stack);

  std::function<void()> body_;
  FiberStack* stack_ = nullptr;  // null for the thread's own stack
  boost::context::detail::fcontext_t context_ = nullptr;
  const void* stack_bottom_ = nullptr;
  std::size_t stack_bytes_ = 0;
};

}  // namespace midden::repro
