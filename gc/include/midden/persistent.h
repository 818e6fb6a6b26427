// Persistent and Pinned are roots with any lifetime, which may be stored anywhere off the heap.
//
//   midden::Persistent<Table*> globals(mutator, mutator.make<Table>(64));
//
//   const midden::Pinned<Bytes*> buffer(mutator, bytes);  // stays put, so the OS may write to it
//   const midden::NativeRegion native(mutator);
//   read(file, buffer->data(), size);
//
// Running mutators may get and set the same root concurrently. Any thread may move or destroy a
// root, even during or after the heap's destruction. Setting, moving and destroying take a lock,
// and never fail.

#pragma once

#include <atomic>
#include <cstdint>
#include <type_traits>

#include "midden/internal/list.h"
#include "midden/mutator.h"
#include "midden/rooted.h"

namespace midden::inline MIDDEN_FLAVOUR {
namespace internal {

class RootRegistry;

enum class Hold : std::uint8_t { strong, pinned };

class PersistentNode : public Link<> {
 public:
  PersistentNode() = default;
  PersistentNode(PersistentNode&& other) noexcept { take_over(other); }
  PersistentNode& operator=(PersistentNode&& other) noexcept;
  ~PersistentNode() { reset(); }

  void set(MutatorState& mutator, Word word, Hold hold);
  void reset() noexcept;
  const Word& word() const { return word_; }

 private:
  friend class RootRegistry;

  void take_over(PersistentNode& other) noexcept;

  Word word_ = 0;
  std::atomic<RootRegistry*> registry_ = nullptr;  // null unless the node is registered with a heap
};

template <Storable T, Hold Kind>
class BasicPersistent {
 public:
  BasicPersistent() = default;
  BasicPersistent(Mutator& mutator, T value) { set(mutator, value); }

  T get() const { return decode<T>(load_slot(node_.word())); }
  T operator->() const
    requires std::is_pointer_v<T>
  {
    return get();
  }

  // The first `set` ties the root to that mutator's heap, until `reset`.
  void set(Mutator& mutator, T value) {
    MutatorState& state = state_of(mutator);
    node_.set(state, encode(value, state.geometry.encoding), Kind);
  }
  void reset() { node_.reset(); }

  Handle<T> handle() const { return Handle<T>(node_.word()); }
  template <HandleFor<T> Viewed>
  operator Handle<Viewed>() const {
    return handle();
  }

 private:
  PersistentNode node_;
};

}  // namespace internal

template <Storable T>
using Persistent = internal::BasicPersistent<T, internal::Hold::strong>;

// A Persistent whose object does not move, so native code may read it too. An object may have
// several pins, and can move again once all are gone. Other objects in its block move and die as
// usual.
template <Storable T>
using Pinned = internal::BasicPersistent<T, internal::Hold::pinned>;

}  // namespace midden::inline MIDDEN_FLAVOUR
