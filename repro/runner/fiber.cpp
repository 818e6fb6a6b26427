#include "repro/runner/fiber.h"

#include <sanitizer/asan_interface.h>
#include <unistd.h>

#include <boost/context/protected_fixedsize_stack.hpp>
#include <exception>
#include <utility>

namespace midden::repro {

FiberStacks fiber_stacks;

namespace {

namespace context = boost::context;

constexpr std::size_t usable_stack_bytes = std::size_t{256} << 10U;

// The builds that measure coverage, and some of OSS-Fuzz's, have fibers and no ASan.
constexpr bool under_asan = __has_feature(address_sanitizer);

// Boost's own stack traits are compiled against libstdc++, but OSS-Fuzz links with libc++.
struct StackTraits {
  static std::size_t page_size() { return static_cast<std::size_t>(getpagesize()); }
};
using StackAllocator = context::basic_protected_fixedsize_stack<StackTraits>;

FiberStack& stack_numbered(std::size_t index) {
  if (index >= max_threads + max_helper_fibers) std::terminate();
  FiberStack& stack =
      index < max_threads ? fiber_stacks.threads[index] : fiber_stacks.helpers[index - max_threads];
  if (stack.top == nullptr) {
    stack.top = static_cast<char*>(StackAllocator(usable_stack_bytes).allocate().sp);
  }
  return stack;
}

[[gnu::noinline]] void note_suspended(FiberStack& stack, const void* callers_frame) {
  stack.state = FiberStack::State::suspended;
  stack.pc = __builtin_return_address(0);
  stack.sp = __builtin_frame_address(0);
  stack.fp = callers_frame;
}

}  // namespace

Fiber::Fiber(std::size_t index, std::function<void()> body)
    : body_(std::move(body)),
      stack_(&stack_numbered(index)),
      stack_bottom_(stack_->top - usable_stack_bytes),
      stack_bytes_(usable_stack_bytes) {
  // The stack's previous fiber never returned from its frames, so their redzones are still
  // poisoned.
  ASAN_UNPOISON_MEMORY_REGION(stack_bottom_, stack_bytes_);
  context_ = context::detail::make_fcontext(stack_->top, stack_bytes_, enter);
  stack_->state = FiberStack::State::unstarted;
}

[[gnu::noinline]] void Fiber::switch_to(Fiber& next) {
  // This saves the callers' registers in the frame, where a debugger can find their variables.
  __builtin_unwind_init();
  if (stack_ != nullptr && stack_->state == FiberStack::State::running) {
    note_suspended(*stack_, __builtin_frame_address(0));
  }
  if (next.stack_ != nullptr) next.stack_->state = FiberStack::State::running;

  Handover handover{this, &next};
  void* fake_stack = nullptr;
  if constexpr (under_asan) {
    __sanitizer_start_switch_fiber(&fake_stack, next.stack_bottom_, next.stack_bytes_);
  }
  const context::detail::transfer_t back = context::detail::jump_fcontext(next.context_, &handover);
  arrive(back, fake_stack);
}

void Fiber::enter(context::detail::transfer_t transfer) { arrive(transfer, nullptr).body_(); }

Fiber& Fiber::arrive(context::detail::transfer_t transfer, void* fake_stack) {
  const void* left_bottom = nullptr;
  std::size_t left_bytes = 0;
  if constexpr (under_asan) __sanitizer_finish_switch_fiber(fake_stack, &left_bottom, &left_bytes);
  const auto [from, to] = *static_cast<Handover*>(transfer.data);
  from->context_ = transfer.fctx;
  from->stack_bottom_ = left_bottom;
  from->stack_bytes_ = left_bytes;
  return *to;
}

}  // namespace midden::repro
