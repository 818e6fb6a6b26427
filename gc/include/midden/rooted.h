// Roots on the C++ stack.
//
// A Rooted keeps its value alive and up to date across safepoints. A function that may reach a
// safepoint takes a Handle, which is a view of its caller's root:
//
//   Pair* push(midden::Mutator& mutator, midden::Handle<Pair*> rest) {
//     Pair* pair = mutator.make<Pair>();  // may move *rest
//     if (pair != nullptr) pair->next.store(mutator, rest.get());
//     return pair;
//   }
//
//   midden::Rooted<Pair*> list(mutator);
//   list.set(push(mutator, list));

#pragma once

#include <type_traits>

#include "midden/mutator.h"
#include "midden/word.h"

namespace midden::inline MIDDEN_FLAVOUR {

// A read-only view of a root. A Handle is valid for as long as that root exists.
template <Storable T>
class Handle {
 public:
  // `root` is a word that the collector updates.
  explicit Handle(const Word& root) : root_(&root) {}
  explicit Handle(const Word&& temporary) = delete;

  // A Handle to any pointer converts to a Handle<void*>.
  template <class Pointee>
    requires std::is_same_v<T, void*>
  Handle(Handle<Pointee*> other) : root_(&other.word()) {}

  // The load is atomic, because the root may be a Persistent that another thread sets.
  T get() const { return internal::decode<T>(internal::load_slot(word())); }
  T operator->() const
    requires std::is_pointer_v<T>
  {
    return get();
  }
  const Word& word() const { return *root_; }

 private:
  const Word* root_;
};

namespace internal {

// Whether a root of T can be viewed as a Handle<Viewed>.
template <class Viewed, class T>
concept HandleFor = std::is_convertible_v<Handle<T>, Handle<Viewed>>;

}  // namespace internal

// Rooteds are destroyed in the reverse order of their construction, as locals are.
template <Storable T>
class Rooted {
 public:
  explicit Rooted(Mutator& mutator, T value = T{})
      : owner_(state_of(mutator)),
        node_{internal::encode(value, owner_.geometry.encoding), owner_.top_rooted} {
    MIDDEN_ASSERT(!owner_.in_native, "native code makes no Rooted");
    // GCC may warn of a dangling pointer, because it misses that the destructor unlinks `node_`.
#pragma GCC diagnostic push
#if !defined(__clang__)
#pragma GCC diagnostic ignored "-Wdangling-pointer"
#endif
    owner_.top_rooted = &node_;
#pragma GCC diagnostic pop
  }
  Rooted(const Rooted&) = delete;
  Rooted& operator=(const Rooted&) = delete;
  ~Rooted() {
    MIDDEN_ASSERT(!owner_.in_native || owner_.outlived_thread, "native code destroys no Rooted");
    if (owner_.top_rooted != &node_) [[unlikely]] {
      // This is legal only if the mutator's thread has ended, which unlinks all of its roots.
      MIDDEN_CHECK(owner_.outlived_thread, "Rooteds are destroyed last in, first out");
      return;
    }
    owner_.top_rooted = node_.below;
  }

  T get() const { return internal::decode<T>(node_.word); }
  T operator->() const
    requires std::is_pointer_v<T>
  {
    return get();
  }
  void set(T value) { node_.word = internal::encode(value, owner_.geometry.encoding); }

  Handle<T> handle() const { return Handle<T>(node_.word); }
  template <internal::HandleFor<T> Viewed>
  operator Handle<Viewed>() const {
    return handle();
  }

 private:
  internal::MutatorState& owner_;
  internal::RootedNode node_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR
