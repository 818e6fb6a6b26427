// Records the objects that recent cycles moved or freed, and the calls that triggered those cycles.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <new>
#include <optional>

#include "heap/object.h"
#include "midden/stats.h"
#include "platform/call_stack.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// Appends a record, or returns false if there is no memory for it. An instrument must not throw
// inside a pause.
bool try_append(auto& records, const auto& record) try {
  records.push_back(record);
  return true;
} catch (const std::bad_alloc&) {
  return false;
}

// A cycle, and the call that started it.
struct Trigger {
  std::uint64_t cycle;
  Collection kind;
  Cause cause;
  std::uint64_t zeal_point;
  decltype(MutatorState::name) mutator_name;
  platform::CallStack stack;
};

struct FreedObject {
  std::uint64_t cycle;
  Ref object;
  std::size_t bytes;
  Ref moved_to;                    // null if it was freed
  std::array<char, 32> type_name;  // copied, because a Type may be freed with its last object
};

// A pause writes the log. Any thread may read it, even in a signal handler. If memory runs out,
// some records are missing, but nothing fails.
class FreedObjectLog {
 public:
  // The most records kept between cycles. The oldest are dropped first.
  static constexpr std::size_t capacity = std::size_t{1} << 20U;
  // Record numbers wrap around, but a number is reused only long after its record was dropped.
  static constexpr std::size_t number_count = 2 * capacity;
  enum class Number : std::uint32_t {};

  explicit FreedObjectLog(std::size_t kept_cycles) : kept_cycles_(kept_cycles) {}

  void begin_cycle(const Trigger& trigger);
  // Requires that the object's header is intact, or forwards to a copy.
  void add(Ref object);
  void end_cycle();

  template <class Visit>
  void for_each_of_this_cycle(Visit visit) const {
    for (std::size_t index = freed_log_.size() - this_cycle_count_; index != freed_log_.size();
         ++index) {
      visit(freed_log_[index], static_cast<Number>((forgotten_ + index) % number_count));
    }
  }

  // Returns the record of the most recent object that covered the address.
  std::optional<FreedObject> at(Address address) const;
  std::optional<FreedObject> numbered(Number number) const;
  std::optional<Trigger> trigger_of(std::uint64_t cycle) const;

 private:
  FreedObject with_last_move(std::size_t index) const;

  std::size_t kept_cycles_;
  // The lock is recursive because the thread that holds it may be the one that faults.
  mutable std::recursive_mutex mutex_;
  std::deque<Trigger> triggers_;
  std::deque<FreedObject> freed_log_;
  std::uint64_t forgotten_ = 0;
  std::uint64_t this_cycle_ = 0;
  std::size_t this_cycle_count_ = 0;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
