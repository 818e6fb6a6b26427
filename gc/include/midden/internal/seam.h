// The part of the platform seam that inline code needs: atomics and poisoning.
//
// In the release flavour each is the plain thing, or nothing. In the checked flavour a test may
// install hooks, and so decide every interleaving and every failure.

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
  pages,    // behind a heap's blocks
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

  // Another thread may run now.
  virtual void switch_point(Access access, const void* word) = 0;
  // Every other thread that can run comes before this one. For spins.
  virtual void yield() {}
  // False if it cannot.
  virtual bool start_fiber(void (* /*body*/)(void*), void* /*argument*/) { return false; }
  // Sleeps until wake_all(channel), or until now() reaches the deadline.
  virtual void block(const void* channel, std::optional<std::chrono::nanoseconds> deadline) = 0;
  virtual void wake_all(const void* channel) = 0;
  virtual std::chrono::nanoseconds now() = 0;
  // How often the process has pretended to be the child of a fork.
  virtual std::int64_t forks() { return 0; }

  virtual bool refuses(Resource resource) = 0;
  // The collector now holds this many more, or fewer, bytes of mappings and scratch.
  virtual void note_held(std::ptrdiff_t bytes) = 0;
  // Memory with any contents, to use in place of a fresh mapping; or null. It must be aligned to
  // the greatest block size, as BarrierTables relies on that.
  virtual std::byte* lend(std::size_t bytes) = 0;
  virtual void take_back(std::byte* memory, std::size_t bytes) = 0;
};

#if defined(MIDDEN_CHECKED)
inline Hooks* installed_hooks = nullptr;
inline Hooks* hooks() { return installed_hooks; }
#else
// Not constexpr, or GCC warns of a null `this` in the branches that this makes dead.
inline Hooks* hooks() { return nullptr; }
#endif

#if defined(MIDDEN_TSAN)
// Real threads cannot be scheduled, but a test may hold one up at a switch point.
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

  // With no switch point: for a statistic, which any recent value suits.
  T glance() const { return value_.load(std::memory_order_relaxed); }
  // Likewise, for a caller that is alone with the value.
  T get_exclusive() const { return value_.load(std::memory_order_relaxed); }
  void set_exclusive(T value) { value_.store(value, std::memory_order_relaxed); }

 private:
  std::atomic<T>& switched(Access access = Access::update) const {
    switch_point(access, &value_);
    return value_;
  }

  mutable std::atomic<T> value_{};
};

// Under ASan, every byte of the heap that is in no object is poisoned.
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
