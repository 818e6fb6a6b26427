// The platform layer is a seam at which tests can take control. This header has the part that
// inline code needs: atomics and ASan poisoning.
//
// In the release flavour these compile to plain atomics, or to nothing. In the checked flavour a
// test may install Hooks, which decide every thread interleaving and every resource failure.

#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "midden/internal/flavour.h"

#if defined(MIDDEN_CHECKED)
#include <sanitizer/asan_interface.h>
#endif

namespace midden::inline MIDDEN_FLAVOUR::platform {

enum class Resource {
  pages,    // memory for a heap's blocks
  scratch,  // for IDs and finalizers
  tables,   // the address space and side tables of a new heap
  threads,  // for helpers
};

// What a thread does to a shared word, just after a switch point.
enum class Access { none, read, write, update, lock };

// With hooks installed, all mutators and helpers are fibers of one OS thread.
class Hooks {
 public:
  virtual ~Hooks() = default;

  // Marks a point at which the scheduler may switch to another fiber.
  virtual void switch_point(Access access, const void* word) = 0;
  // Lets every other runnable fiber run before this one. Spin loops call this.
  virtual void yield() {}
  // Returns false if the fiber cannot be started.
  virtual bool start_fiber(void (* /*body*/)(void*), void* /*argument*/) { return false; }
  // Sleeps until wake_all(channel), or until now() reaches the deadline.
  virtual void block(const void* channel, std::optional<std::chrono::nanoseconds> deadline) = 0;
  virtual void wake_all(const void* channel) = 0;
  virtual std::chrono::nanoseconds now() = 0;
  // Returns the number of forks that the test has simulated.
  virtual std::int64_t forks() { return 0; }

  virtual bool refuses(Resource resource) = 0;
  // Reports a change, up or down, in the bytes of mappings and scratch that the collector holds.
  virtual void note_held(std::ptrdiff_t bytes) = 0;
  // Returns memory to use in place of a fresh mapping, or null. Its contents may be anything. It
  // must be aligned to the largest block size, because BarrierTables relies on that.
  virtual std::byte* lend(std::size_t bytes) = 0;
  virtual void take_back(std::byte* memory, std::size_t bytes) = 0;
};

#if defined(MIDDEN_CHECKED)
inline Hooks* installed_hooks = nullptr;
inline Hooks* hooks() { return installed_hooks; }
#else
// If this were constexpr, GCC would warn of a null `this` in the branches that it makes dead.
inline Hooks* hooks() { return nullptr; }
#endif

#if defined(MIDDEN_TSAN)
// A test cannot schedule real threads, but it can delay one at a switch point.
inline std::atomic<void (*)()> installed_delay = nullptr;
inline void switch_point(Access /*access*/ = Access::none, const void* /*word*/ = nullptr) {
  if (const auto delay = installed_delay.load(std::memory_order_relaxed)) delay();
}
#else
inline void switch_point(Access access = Access::none, const void* word = nullptr) {
  if (Hooks* const installed = hooks()) installed->switch_point(access, word);
}
#endif

inline bool refused(Resource resource) {
  Hooks* const installed = hooks();
  return installed != nullptr && installed->refuses(resource);
}

// std::atomic with a switch point before each operation. All-zero bytes are a valid zero.
template <class T>
class Atomic {
 public:
  T load(std::memory_order order) const { return switched(Access::read).load(order); }
  void store(T value, std::memory_order order) { switched(Access::write).store(value, order); }
  T exchange(T value, std::memory_order order) { return switched().exchange(value, order); }
  T fetch_or(T bits, std::memory_order order) { return switched().fetch_or(bits, order); }
  T fetch_and(T bits, std::memory_order order) { return switched().fetch_and(bits, order); }
  T fetch_add(T amount, std::memory_order order) { return switched().fetch_add(amount, order); }
  T fetch_sub(T amount, std::memory_order order) { return switched().fetch_sub(amount, order); }
  bool compare_exchange(T& expected, T desired, std::memory_order order) {
    return switched().compare_exchange_strong(expected, desired, order);
  }

  // A relaxed load with no switch point, for callers that can accept any recent value.
  T glance() const { return value_.load(std::memory_order_relaxed); }
  // Relaxed accesses with no switch point, for a caller that has exclusive access to the value.
  T get_exclusive() const { return value_.load(std::memory_order_relaxed); }
  void set_exclusive(T value) { value_.store(value, std::memory_order_relaxed); }

 private:
  std::atomic<T>& switched(Access access = Access::update) const {
    switch_point(access, &value_);
    return value_;
  }

  mutable std::atomic<T> value_{};
};

// Under ASan, every heap byte that is outside an object is poisoned.
#if defined(MIDDEN_CHECKED)
inline constexpr bool poisons = true;
inline void poison(std::uintptr_t start, std::size_t bytes) {
  ASAN_POISON_MEMORY_REGION(reinterpret_cast<void*>(start), bytes);
}
inline void unpoison(std::uintptr_t start, std::size_t bytes) {
  ASAN_UNPOISON_MEMORY_REGION(reinterpret_cast<void*>(start), bytes);
}
#else
inline constexpr bool poisons = false;
inline void poison(std::uintptr_t /*start*/, std::size_t /*bytes*/) {}
inline void unpoison(std::uintptr_t /*start*/, std::size_t /*bytes*/) {}
#endif

}  // namespace midden::inline MIDDEN_FLAVOUR::platform
