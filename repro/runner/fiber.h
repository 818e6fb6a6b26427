// A stack to run on, switched with Boost.Context and announced to ASan.

#pragma once

#include <boost/context/detail/fcontext.hpp>
#include <cstddef>
#include <functional>

namespace midden::repro {

struct FiberStack;

// It uses Boost's bare contexts because a finding must leave fibers without unwinding them.
class Fiber {
 public:
  // Stands for the calling thread's own stack.
  Fiber() = default;
  // On the process's stack number `index`, which no other live fiber has. `body` never returns.
  Fiber(std::size_t index, std::function<void()> body);

  // Requires that this fiber is running. Returns when another switches back to it.
  void switch_to(Fiber& next);
  // Tells a debugger that nothing will switch to this fiber again.
  void mark_ended();

 private:
  struct Handover {
    Fiber* from;
    Fiber* to;
  };

  static void enter(boost::context::detail::transfer_t transfer);
  static Fiber& arrive(boost::context::detail::transfer_t transfer, void* fake_stack);

  std::function<void()> body_;
  FiberStack* stack_ = nullptr;  // null for the thread's own
  boost::context::detail::fcontext_t context_ = nullptr;
  const void* stack_bottom_ = nullptr;
  std::size_t stack_bytes_ = 0;
};

}  // namespace midden::repro
