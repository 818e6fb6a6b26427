// One thread's presence in one heap: its mutator, while it is attached, and its roots.

#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "midden/gc.h"
#include "repro/oracle/midden/snapshots.h"
#include "repro/runner/journal.h"

namespace midden::repro {

using Globals = std::array<Persistent<Word>, roots_per_kind>;

// Its thread changes it only while running, and a pause's leader reads it.
class ThreadRoots {
 public:
  static std::string mutator_name(std::uint32_t thread) {
    return "thread " + std::to_string(thread);
  }

  void attach(Heap& heap, std::uint32_t thread);
  // From native code, if that is where the thread is.
  void detach();
  // For a thread that is about to end, and leaves the collector to detach it. The next thread calls
  // the second.
  void leave_attached();
  void note_thread_gone() { has_left_rooteds_.store(false, std::memory_order_relaxed); }
  // In the child of another thread's fork.
  void lose_thread();
  Mutator& mutator() { return *mutator_; }

  void enter_native();
  void leave_native();
  bool in_native() const { return in_native_; }
  // A clock, which ticks as any thread enters native code.
  static std::uint64_t native_entries() { return native_clock.load(std::memory_order_relaxed); }
  // Any thread. True only when no pause has had reason to wait for this one since that time.
  bool is_surely_native_since(std::uint64_t time) const {
    return native_since_.load(std::memory_order_relaxed) <= time;
  }

  void open_scope();
  void close_scope();
  bool in_scope() const { return open_scopes_ != 0; }

  Word get(Root root, const Globals& globals) const;
  void set(Root root, Word word, Globals& globals);
  void drop(Root root, Globals& globals);
  // Takes a handle or a pin away, and destroys it from native code.
  void release(Root root);

  // Roots that a step holds for itself, innermost last.
  void push_temporary(const Word& word, RootSnapshot::Role role) {
    temporaries_.push_back({&word, role});
  }
  void pop_temporary() { temporaries_.pop_back(); }

  void list_roots(std::uint32_t thread, std::vector<RootSnapshot>& roots) const;
  // Its Rooteds and stack words. Every cycle visits them all, set or not.
  std::size_t frame_root_count() const;

  // For a soak's clock. Its Watch takes the counts in each pause.
  struct Activity {
    std::uint64_t allocated_bytes = 0;
    // The most between two safepoints outside scopes, which no collector could have freed in time.
    std::uint64_t uncollectable_bytes = 0;
    // What had been allocated when this thread last emptied the queue of finalizers.
    std::optional<std::uint64_t> drained_at;
    // It has come back from Mutator::idle, which it called after this many pauses.
    std::optional<std::uint64_t> idled_after;
    bool is_about_to_drop = false;
  };
  Activity activity;
  void note_safepoint() { scope_bytes_ = in_scope() ? scope_bytes_ : 0; }
  void count_allocation(std::uint64_t bytes) {
    activity.allocated_bytes += bytes;
    note_safepoint();
    scope_bytes_ += bytes;
    activity.uncollectable_bytes = std::max(activity.uncollectable_bytes, scope_bytes_);
  }

  // Where the last pause that this thread led stands among the events.
  Ticket last_pause{};
  std::size_t external_bytes = 0;
  // It has made a small movable object since it attached, and since the last pause.
  bool fills_a_block = false;

 private:
  static constexpr std::size_t max_scopes = 4;
  static constexpr std::uint64_t never = UINT64_MAX;
  static inline std::atomic<std::uint64_t> native_clock = 0;

  // Everything that goes when the thread detaches. The mutator goes last.
  struct Attachment {
    Attachment(Heap& heap, const std::string& name) : mutator(heap, name) {}

    Mutator mutator;
    std::deque<Rooted<Word>> rooted;
    std::array<Word, roots_per_kind> stack{};
    std::optional<RootCallback> stack_callback;
    std::array<std::optional<NoCollectionScope>, max_scopes> scopes;
  };

  struct HeldWord {
    const Word* word;
    RootSnapshot::Role role;
  };

  Word get_own(Root root) const;

  std::unique_ptr<Attachment> attachment_;
  // Of the last thread that ended attached. Destroying it soon would detach it for the collector.
  std::unique_ptr<Attachment> remains_;
  Mutator* mutator_ = nullptr;  // the attachment's, even while that is being taken apart
  std::array<Persistent<Word>, roots_per_kind> handles_;
  std::array<Pinned<Word>, roots_per_kind> pins_;
  // Per kind, a bit for each root that was ever set. The rest need not be shown to the shadow.
  std::array<std::uint8_t, root_kind_names.size()> used_{};
  std::vector<HeldWord> temporaries_;
  std::size_t open_scopes_ = 0;
  std::uint64_t scope_bytes_ = 0;  // since the last safepoint that could collect
  bool in_native_ = false;
  std::atomic<std::uint64_t> native_since_ = never;
  // The callback outlasts the attachment when a thread detaches from native code.
  std::atomic<bool> reports_stack_ = false;
  // Likewise the Rooteds, when it ends in native code.
  std::atomic<bool> has_left_rooteds_ = false;
};

// A Rooted that the shadow heap knows of.
template <Storable T>
class Temporary {
 public:
  Temporary(ThreadRoots& own_roots, T value,
            RootSnapshot::Role role = RootSnapshot::Role::temporary)
      : own_roots_(own_roots), rooted_(own_roots.mutator(), value) {
    own_roots.push_temporary(rooted_.handle().word(), role);
  }
  Temporary(const Temporary&) = delete;
  Temporary& operator=(const Temporary&) = delete;
  ~Temporary() { own_roots_.pop_temporary(); }

  T get() const { return rooted_.get(); }
  void set(T value) { rooted_.set(value); }
  Handle<T> handle() const { return rooted_.handle(); }

 private:
  ThreadRoots& own_roots_;
  Rooted<T> rooted_;
};

}  // namespace midden::repro
