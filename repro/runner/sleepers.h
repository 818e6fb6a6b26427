// Stands in for a server's many threads, which sleep in native code and wake to allocate a little.
// Each sleeper is a mutator of the actor's own thread, so thousands of them cost no OS threads.

#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <deque>
#include <optional>
#include <string>

#include "midden/gc.h"

namespace midden::repro {

// Requires that `host`, the thread's own mutator, is running and outside no-collection scopes.
class Sleepers {
 public:
  // Wakes `count` sleepers in turn, and attaches any that are missing. `work` is given each one's
  // mutator, and returns false to stop.
  void wake(Mutator& host, const std::string& name, std::size_t count,
            std::predicate<Mutator&> auto work) {
    const NativeRegion native(host);
    bool goes_on = true;
    for (std::size_t i = 0; i != count && goes_on; ++i) {
      if (i == sleepers_.size()) {
        sleepers_.emplace_back(host.heap(), name);
      } else {
        sleepers_[i].mutator.leave_native();
      }
      goes_on = work(sleepers_[i].mutator);
      sleepers_[i].mutator.enter_native();
    }
  }

  void dismiss(Mutator& host) {
    if (sleepers_.empty()) return;
    const NativeRegion native(host);
    for (; !sleepers_.empty(); sleepers_.pop_back()) sleepers_.back().mutator.leave_native();
  }

  std::size_t memory_bytes() const { return sleepers_.size() * sizeof(Sleeper); }

 private:
  struct Sleeper {
    Sleeper(Heap& heap, const std::string& name) : mutator(heap, name) {
      for (auto& rooted : stack) rooted.emplace(mutator);
    }

    Mutator mutator;
    std::array<std::optional<Rooted<Word>>, 64> stack;  // null roots, which every cycle must read
  };

  std::deque<Sleeper> sleepers_;
};

}  // namespace midden::repro
