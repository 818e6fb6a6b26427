// What the tests of threads and child processes share.

#pragma once

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <functional>
#include <thread>
#include <utility>

#include "support.h"

namespace midden::test {

inline void spin_until(const std::function<bool()>& done) {
  while (!done()) std::this_thread::yield();
}

inline void join_in_native(Mutator& mutator, std::thread& thread) {
  const NativeRegion native(mutator);
  thread.join();
}

// A child that hangs is ended by an alarm.
inline pid_t fork_with_alarm() {
  std::fflush(stdout);
  const pid_t child = fork();
  if (child == 0) alarm(30);
  return child;
}

[[noreturn]] inline void exit_child() {
  std::fflush(stdout);
  _exit(::testing::Test::HasFailure() ? 1 : 0);
}

inline int status_of(pid_t child) {
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

// Zero if `body` ran in a child process and met its expectations.
inline int status_in_child(const std::function<void()>& body) {
  const pid_t child = fork_with_alarm();
  if (child != 0) return status_of(child);
  body();
  exit_child();
}

// Calls a function at its end, which a collection or the heap's teardown brings.
struct OnDestruction {
  explicit OnDestruction(const std::function<void()>* called) noexcept : action(called) {}
  OnDestruction(const OnDestruction&) = delete;
  OnDestruction& operator=(const OnDestruction&) = delete;
  ~OnDestruction() { (*action)(); }

  const std::function<void()>* action;

  static constexpr Layout layout() {
    return {.name = "OnDestruction", .mobility = Mobility::non_moving};
  }
};

}  // namespace midden::test
