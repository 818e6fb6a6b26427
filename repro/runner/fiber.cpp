#include "repro/runner/fiber.h"

#include <sanitizer/asan_interface.h>
#include <sanitizer/common_interface_defs.h>
#include <unistd.h>

#include <boost/context/protected_fixedsize_stack.hpp>
#include <utility>
#include <vector>

namespace midden::repro {
namespace {

namespace context = boost::context;

constexpr std::size_t usable_stack_bytes = std::size_t{256} << 10U;

// The builds that measure coverage, and some of OSS-Fuzz's, have fibers and no ASan.
constexpr bool under_asan = __has_feature(address_sanitizer);

// Boost's own traits are compiled against libstdc++, and OSS-Fuzz links libc++.
struct StackTraits {
  static std::size_t page_size() { return static_cast<std::size_t>(getpagesize()); }
};
using StackAllocator = context::basic_protected_fixedsize_stack<StackTraits>;

// Stacks are kept for the life of the process: mapping one costs more than a short run does.
char* stack_top(std::size_t index) {
  static std::vector<void*> tops;
  if (index >= tops.size()) tops.resize(index + 1);
  void*& top = tops[index];
  if (top == nullptr) top = StackAllocator(usable_stack_bytes).allocate().sp;
  return static_cast<char*>(top);
}

}  // namespace

Fiber::Fiber(std::size_t index, std::function<void()> body)
    : body_(std::move(body)),
      stack_bottom_(stack_top(index) - usable_stack_bytes),
      stack_bytes_(usable_stack_bytes) {
  // The stack's last user never returned from its frames, and left their redzones.
  ASAN_UNPOISON_MEMORY_REGION(stack_bottom_, stack_bytes_);
  context_ = context::detail::make_fcontext(stack_top(index), stack_bytes_, enter);
}

void Fiber::switch_to(Fiber& next) {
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
