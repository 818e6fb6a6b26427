#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <functional>
#include <future>
#include <vector>

namespace midden::stress {

// Calls `work` with each number below `count`, on up to `jobs` threads. If a call throws, no more
// calls start, and the exception is rethrown.
inline void in_parallel(std::size_t count, std::size_t jobs,
                        const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  const auto take_turns = [&] {
    try {
      for (std::size_t index = next++; index < count; index = next++) work(index);
    } catch (...) {
      next = count;
      throw;
    }
  };
  std::vector<std::future<void>> workers;
  while (workers.size() != std::min(jobs, count)) {
    workers.push_back(std::async(std::launch::async, take_turns));
  }
  for (std::future<void>& worker : workers) worker.get();
}

}  // namespace midden::stress
