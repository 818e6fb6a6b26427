#pragma once

#include <pthread.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace lox {

// Lets the recursive parser and interpreter report an error before the stack overflows. They may
// use half of the thread's remaining stack, which leaves the rest for a collection and for
// unwinding.
class StackGuard {
 public:
  StackGuard() {
    constexpr std::uintptr_t most_bytes = std::uintptr_t{256} << 20U;
    pthread_attr_t attributes;
    void* bottom = nullptr;
    std::size_t bytes = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
      pthread_attr_getstack(&attributes, &bottom, &bytes);
      pthread_attr_destroy(&attributes);
    }
    constexpr std::uintptr_t if_unknown = std::uintptr_t{1} << 20U;
    const std::uintptr_t left =
        bottom != nullptr ? here() - reinterpret_cast<std::uintptr_t>(bottom) : if_unknown;
    floor_ = here() - std::min(left, most_bytes) / 2;
  }

  bool is_exceeded() const { return here() < floor_; }

 private:
  static std::uintptr_t here() {
    return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  }

  std::uintptr_t floor_;
};

}  // namespace lox
