// A Mutator is one thread's attachment to a heap. Every call that touches the heap takes it.
//
//   midden::Mutator mutator(heap, "worker");
//   midden::Rooted<Pair*> pair(mutator, mutator.make<Pair>());
//   while (busy()) mutator.poll();
//
// A call marked "safepoint" may collect, or stop for another thread's collection. Across one, a raw
// pointer to a movable object goes stale, and any object that no root reaches may be freed.
//
// A pause waits for every running mutator, so a thread polls in long loops and blocks only in a
// native region. A thread that is attached to several heaps runs in one at a time, and is in native
// code for the others.
//
// The end of a thread detaches its mutators, and so does a fork in a child that lacks the thread.
// They may then be destroyed at any time, even after their heap.

#pragma once

#include <cstddef>
#include <new>
#include <string_view>
#include <utility>

#include "midden/heap.h"
#include "midden/internal/mutator_state.h"
#include "midden/stats.h"
#include "midden/type.h"

namespace midden::inline MIDDEN_FLAVOUR {

class Mutator {
 public:
  // Safepoint. Attaches, after any pause under way. The first 31 bytes of `name` appear in reports.
  explicit Mutator(Heap& heap, std::string_view name = "mutator");
  Mutator(const Mutator&) = delete;
  Mutator& operator=(const Mutator&) = delete;
  // Detaches, even from native code. No Rooted and no NoCollectionScope may be left.
  ~Mutator();

  // Allocation is a safepoint. It gives null if the size overflows, or if there is no room after
  // collecting and compacting; the heap stays usable. Objects are born zeroed.

  // Only a non-moving type takes arguments. Pass it handles: a raw pointer would be stale by then.
  template <Described T, class... Args>
    requires(!VariableLength<T>)
  [[nodiscard]] T* make(Args&&... args) {
    void* const memory = sizeof(T) <= internal::max_tiny_bytes
                             ? internal::allocate_tiny<type_of<T>>(state_)
                             : allocate(type_of<T>);
    return construct<T>(memory, std::forward<Args>(args)...);
  }

  // The length is set after the constructor has run, so the constructor sees no elements.
  template <Described T, class... Args>
    requires VariableLength<T>
  [[nodiscard]] T* make(std::size_t length, Args&&... args) {
    T* const object = construct<T>(allocate(type_of<T>, length), std::forward<Args>(args)...);
    if (object != nullptr) object->length.count_ = length;
    return object;
  }

  // The object must be fit for its type's callbacks by the next safepoint.
  [[nodiscard]] void* allocate(const Type& type, std::size_t length = 0) {
    return internal::allocate(state_, type, type.has_elements() ? length : 0);
  }

  // Safepoint.
  void poll() { internal::poll(state_); }

  // Safepoint. False inside a NoCollectionScope, where it does nothing. A minor is followed by a
  // major, if one is due.
  bool collect(Collection kind = Collection::major);

  // Safepoint. Says that the program has nothing to do. The heap collects and gives memory back to
  // the OS, unless it is small or such calls have lately freed little, so an event loop may call it
  // whenever it is about to wait. It does nothing inside a NoCollectionScope.
  void idle();

  // Safepoint. Counts memory that objects hold outside the heap towards the next collection, until
  // Heap::remove_external_bytes.
  void add_external_bytes(std::size_t bytes);

  // In between, pauses go ahead without this thread, which must not touch the heap or its roots,
  // except for pinned objects' raw bytes. Both are safepoints. NativeRegion pairs them.
  void enter_native();
  void leave_native();

  Heap& heap() const { return heap_; }
  HeapStats heap_stats() const;

 private:
  friend internal::MutatorState& state_of(Mutator& mutator) { return mutator.state_; }

  template <class T, class... Args>
  T* construct(void* memory, Args&&... args) {
    constexpr bool movable = type_of<T>.mobility == Mobility::movable;
    static_assert(!movable || sizeof...(Args) == 0,
                  "a movable object is born zeroed; fill it in after make() returns");
    static_assert(std::is_nothrow_constructible_v<T, Args...>,
                  "the constructor must be noexcept; build what may throw first, and move it in");
    if (memory == nullptr) return nullptr;
    if constexpr (movable) return ::new (memory) T();
    // No collection may see a half-built object.
    ++state_.no_collection_depth;
    ++state_.constructor_depth;
    T* const object = ::new (memory) T(std::forward<Args>(args)...);
    --state_.constructor_depth;
    --state_.no_collection_depth;
    return object;
  }

  internal::MutatorState state_;
  Heap& heap_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR
