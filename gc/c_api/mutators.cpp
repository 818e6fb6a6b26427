// Mutators, and their safepoints and scopes.

#include "bridge.h"
#include "errors.h"

using namespace midden::c_api;

midden_mutator* midden_attach(midden_heap* heap, const char* name, midden_error* error) noexcept {
  return catching(error, "a mutator", [&] {
    require(heap != nullptr, "the heap to attach to is null");
    auto* const mutator = create<midden_mutator>(*unwrap(heap), name != nullptr ? name : "mutator");
    // Mutator::state_ is private, so its offset is checked here and not by a static_assert.
    MIDDEN_CHECK(static_cast<void*>(&state_behind(mutator)) == mutator,
                 "a Mutator starts with its state, from which midden_fast_paths measures");
    return mutator;
  });
}

void midden_detach(midden_mutator* mutator) noexcept { delete unwrap(mutator); }

midden_heap* midden_heap_of(const midden_mutator* mutator) noexcept {
  return wrap<midden_heap>(&unwrap(mutator)->heap());
}

void* midden_allocate(midden_mutator* mutator, const midden_type* type, size_t length) noexcept {
  return unwrap(mutator)->allocate(*unwrap(type), length);
}

void midden_poll(midden_mutator* mutator) noexcept { unwrap(mutator)->poll(); }

bool midden_collect(midden_mutator* mutator, midden_collection kind) noexcept {
  MIDDEN_CHECK(kind <= MIDDEN_COLLECTION_COMPACTING, "midden_collect takes a midden_collection");
  return unwrap(mutator)->collect(static_cast<midden::Collection>(kind));
}

void midden_idle(midden_mutator* mutator) noexcept { unwrap(mutator)->idle(); }

void midden_add_external_bytes(midden_mutator* mutator, size_t bytes) noexcept {
  unwrap(mutator)->add_external_bytes(bytes);
}

void midden_enter_native(midden_mutator* mutator) noexcept { unwrap(mutator)->enter_native(); }

void midden_leave_native(midden_mutator* mutator) noexcept { unwrap(mutator)->leave_native(); }

void midden_enter_no_collection(midden_mutator* mutator) noexcept {
  midden::internal::MutatorState& state = state_behind(mutator);
  MIDDEN_CHECK(!state.in_native, "a no-collection scope opens outside native code");
  ++state.no_collection_depth;
}

void midden_leave_no_collection(midden_mutator* mutator) noexcept {
  midden::internal::MutatorState& state = state_behind(mutator);
  MIDDEN_CHECK(!state.in_native, "a no-collection scope closes outside native code");
  MIDDEN_CHECK(state.no_collection_depth != 0, "only an open no-collection scope is closed");
  --state.no_collection_depth;
}
