#pragma once

#include <cstddef>
#include <limits>

namespace midden::test {

// Counts this thread's calls of operator new, and fails all but the first `allowed`. One at a time.
class NewWatch {
 public:
  explicit NewWatch(std::size_t allowed = std::numeric_limits<std::size_t>::max());
  NewWatch(const NewWatch&) = delete;
  NewWatch& operator=(const NewWatch&) = delete;
  ~NewWatch();

  std::size_t calls() const { return calls_; }

  // For operator new.
  bool admit() { return calls_++ < allowed_; }

 private:
  std::size_t allowed_;
  std::size_t calls_ = 0;
};

}  // namespace midden::test
