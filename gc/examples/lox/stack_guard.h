#pragma once

#include <sys/resource.h>

#include <algorithm>
#include <cstdint>

namespace lox {

// The parser and the interpreter both recurse. This lets them stop with an error, at half of the
// thread's stack, which leaves the rest for a collection and for unwinding.
class StackGuard {
 public:
  StackGuard() {
    constexpr rlim_t most_bytes = rlim_t{256} << 20U;
    rlimit limit{};
    getrlimit(RLIMIT_STACK, &limit);
    floor_ = here() - std::min(limit.rlim_cur, most_bytes) / 2;
  }

  bool is_exceeded() const { return here() < floor_; }

 private:
  static std::uintptr_t here() {
    return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  }

  std::uintptr_t floor_;
};

}  // namespace lox
