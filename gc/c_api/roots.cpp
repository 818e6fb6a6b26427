// Stack roots, persistents, pins and root callbacks.

#include <new>
#include <string>

#include "bridge.h"
#include "errors.h"

namespace midden::inline MIDDEN_FLAVOUR::c_api {

using internal::Hold;
using internal::RootedNode;

// C's roots and the library's own Rooteds share one stack.
static_assert(sizeof(midden_root) == sizeof(RootedNode) &&
              offsetof(midden_root, word) == offsetof(RootedNode, word) &&
              offsetof(midden_root, below) == offsetof(RootedNode, below));

class HeldWord {
 public:
  HeldWord(internal::MutatorState& mutator, Word word, Hold hold) : hold_(hold) {
    set(mutator, word);
  }

  Word get() const { return internal::load_slot(node_.word()); }
  void set(internal::MutatorState& mutator, Word word) { node_.set(mutator, word, hold_); }

 private:
  internal::PersistentNode node_;
  Hold hold_;
};

class NamedRootCallback {
 public:
  NamedRootCallback(Mutator& mutator, const char* name, void (*visit_roots)(midden_visitor*, void*),
                    void* data)
      : name_(name), callback_(mutator, name_.c_str(), [visit_roots, data](Visitor& visitor) {
          visit_roots(wrap<midden_visitor>(&visitor), data);
        }) {}

 private:
  std::string name_;
  RootCallback callback_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::c_api

using namespace midden::c_api;

void midden_push_root(midden_mutator* mutator, midden_root* root, midden_word word) noexcept {
  midden::internal::MutatorState& state = state_behind(mutator);
  MIDDEN_ASSERT(!state.in_native, "native code pushes no root");
  MIDDEN_CHECK(unwrap(root) != state.top_rooted, "a root is popped before it is pushed again");
  state.top_rooted = ::new (root) RootedNode{word, state.top_rooted};
}

void midden_pop_root(midden_mutator* mutator, midden_root* root) noexcept {
  if (root != midden_top_root(mutator)) {
    // This is legal only if the mutator's thread has ended, which pops all of its roots.
    MIDDEN_CHECK(state_behind(mutator).outlived_thread, "roots are popped last in, first out");
    return;
  }
  midden_unwind_roots(mutator, wrap<midden_root>(unwrap(root)->below));
}

midden_root* midden_top_root(midden_mutator* mutator) noexcept {
  return wrap<midden_root>(state_behind(mutator).top_rooted);
}

void midden_unwind_roots(midden_mutator* mutator, midden_root* top) noexcept {
  midden::internal::MutatorState& state = state_behind(mutator);
  MIDDEN_ASSERT(!state.in_native, "native code pops no root");
  state.top_rooted = unwrap(top);
}

midden_persistent* midden_persistent_create(midden_mutator* mutator, midden_word word,
                                            midden_error* error) noexcept {
  return catching(error, "a persistent", [&] {
    return create<midden_persistent>(state_behind(mutator), word, Hold::strong);
  });
}

midden_persistent* midden_pin_create(midden_mutator* mutator, midden_word word,
                                     midden_error* error) noexcept {
  return catching(error, "a pin", [&] {
    return create<midden_persistent>(state_behind(mutator), word, Hold::pinned);
  });
}

midden_word midden_persistent_get(const midden_persistent* persistent) noexcept {
  return unwrap(persistent)->get();
}

void midden_persistent_set(midden_mutator* mutator, midden_persistent* persistent,
                           midden_word word) noexcept {
  unwrap(persistent)->set(state_behind(mutator), word);
}

void midden_persistent_destroy(midden_persistent* persistent) noexcept {
  delete unwrap(persistent);
}

midden_root_callback* midden_root_callback_create(midden_mutator* mutator, const char* name,
                                                  void (*visit_roots)(midden_visitor*, void*),
                                                  void* data, midden_error* error) noexcept {
  return catching(error, "a root callback", [&] {
    require(visit_roots != nullptr, "the root callback's visit_roots is null");
    return create<midden_root_callback>(*unwrap(mutator), name != nullptr ? name : "", visit_roots,
                                        data);
  });
}

void midden_root_callback_destroy(midden_root_callback* callback) noexcept {
  delete unwrap(callback);
}
