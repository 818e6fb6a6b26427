// Runs a scenario's threads: as fibers in the checked flavour, and for real in the others.

#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "repro/runner/run.h"

namespace midden::repro {

class Executor {
 public:
  virtual ~Executor() = default;

  // Calls `body` on each thread, and waits for them all, or for the first finding.
  virtual std::optional<Finding> run(std::function<void(std::uint32_t thread)> body) = 0;
  // Ends the run from one of its threads, unwinding nothing.
  [[noreturn]] virtual void abandon(Finding finding) = 0;

  virtual std::uint32_t current_thread() const = 0;
  virtual void begin_step(const Step& step) = 0;
  virtual void yield() = 0;
  virtual std::chrono::nanoseconds now() = 0;
  virtual void sleep(std::chrono::nanoseconds duration) = 0;
  // Waits for wake_waiters, and may return sooner.
  virtual void wait() = 0;
  virtual void wake_waiters() = 0;

  // Keeps an access and its event in one piece. The lock orders nothing that TSan can see, so it
  // hides no race. On fibers it does nothing: there, no switch point lies between the two. No
  // safepoint may come while it is held.
  virtual void lock() = 0;
  virtual void unlock() = 0;
  // The same for the slots of one object or two, so that threads on other objects run free.
  virtual void lock_slots(const void* /*object*/, const void* /*other*/) {}
  virtual void unlock_slots(const void* /*object*/, const void* /*other*/) {}

  virtual void add_counts_to(Exercise& exercise) const = 0;

  // True if there is now a child, which runs `child`, and which the caller must await. Fibers only
  // end every helper where it stands, and only if the caller is the scenario's last thread.
  virtual bool fork(const std::function<Outcome()>& child) = 0;

  // Only real threads care about these.

  virtual bool has_real_threads() const { return false; }
  virtual Outcome await_child() { return {}; }
  virtual bool child_may_start_threads() const { return false; }
  // True if a new thread will call `body` again, once the caller's has ended.
  virtual bool replace_thread() { return false; }
  // Requires the lock. Does nothing between one thread and its replacement.
  virtual void cancel(std::uint32_t /*thread*/) {}

  // Only fibers care about the rest.

  // Work was done, so this is no livelock.
  virtual void note_progress() {}
  virtual void note_pause_began() {}
  virtual void note_pause_ended() {}
  // While held, the collector's switch points switch nothing.
  virtual void hold_switches() {}
  virtual void release_switches() {}

  virtual std::uint64_t refusals(Resource /*resource*/) const { return 0; }
  // Mappings and scratch that the collector has not given back.
  virtual std::ptrdiff_t held_bytes() const { return 0; }
};

class SlotLock {
 public:
  SlotLock(Executor& executor, const void* object) : SlotLock(executor, object, object) {}
  SlotLock(Executor& executor, const void* object, const void* other)
      : executor_(executor), object_(object), other_(other) {
    executor_.lock_slots(object_, other_);
  }
  SlotLock(const SlotLock&) = delete;
  SlotLock& operator=(const SlotLock&) = delete;
  ~SlotLock() { executor_.unlock_slots(object_, other_); }

 private:
  Executor& executor_;
  const void* object_;
  const void* other_;
};

// The one that suits this flavour.
std::unique_ptr<Executor> make_executor(const Scenario& scenario, RunListener& listener);

}  // namespace midden::repro
