// Weak references, ephemerons, finalizers and IDs.

#include "bridge.h"
#include "errors.h"
#include "midden/internal/cancellation.h"

namespace midden::inline MIDDEN_FLAVOUR::c_api {
namespace {

// `closure` is the caller's own midden_finalizer. A copy would leak if the finalizer were cancelled
// or never ran.
void forward_finalizer(Mutator& mutator, Handle<void*> object, void* closure) {
  const auto [run, data] = *static_cast<const midden_finalizer*>(closure);
  // Disable thread cancellation, which unwinds like an exception, because no exception may leave a
  // C API call.
  const platform::NoCancellationScope no_cancellation;
  run(wrap<midden_mutator>(&mutator), &object.word(), data);
}

}  // namespace
}  // namespace midden::inline MIDDEN_FLAVOUR::c_api

using namespace midden::c_api;

midden_weak* midden_allocate_weak(midden_mutator* mutator, midden_word target) noexcept {
  midden::Mutator& self = *unwrap(mutator);
  const midden::Rooted rooted_target(self, target);
  return wrap<midden_weak>(ObjectBehind<midden_weak>::make(self, rooted_target));
}

midden_word midden_weak_get(const midden_weak* weak) noexcept { return unwrap(weak)->get(); }

midden_ephemeron* midden_allocate_ephemeron(midden_mutator* mutator, midden_word key,
                                            midden_word value) noexcept {
  midden::Mutator& self = *unwrap(mutator);
  const midden::Rooted rooted_key(self, key);
  const midden::Rooted rooted_value(self, value);
  return wrap<midden_ephemeron>(
      ObjectBehind<midden_ephemeron>::make(self, rooted_key, rooted_value));
}

midden_word midden_ephemeron_key(const midden_ephemeron* ephemeron) noexcept {
  return unwrap(ephemeron)->key();
}

midden_word midden_ephemeron_value(const midden_ephemeron* ephemeron) noexcept {
  return unwrap(ephemeron)->value();
}

void midden_ephemeron_set_value(midden_mutator* mutator, midden_ephemeron* ephemeron,
                                midden_word value) noexcept {
  unwrap(ephemeron)->set_value(*unwrap(mutator), value);
}

bool midden_add_finalizer(midden_mutator* mutator, void* object, const midden_finalizer* finalizer,
                          midden_error* error) noexcept {
  return catching(error, "a finalizer", [&] {
    require_in_heap(mutator, object);
    require(finalizer != nullptr && finalizer->run != nullptr, "the finalizer has no function");
    const bool added = midden::add_finalizer(*unwrap(mutator), object, forward_finalizer,
                                             const_cast<midden_finalizer*>(finalizer));
    if (!added) throw std::bad_alloc();
    return true;
  });
}

size_t midden_cancel_finalizers(midden_mutator* mutator, const void* object) noexcept {
  return midden::cancel_finalizers(*unwrap(mutator), object);
}

size_t midden_run_finalizers(midden_mutator* mutator) noexcept {
  return midden::run_finalizers(*unwrap(mutator));
}

void midden_queue_all_finalizers(midden_mutator* mutator) noexcept {
  midden::queue_all_finalizers(*unwrap(mutator));
}

midden_id midden_id_of(midden_mutator* mutator, const void* object, midden_error* error) noexcept {
  return catching(error, "an ID", [&] {
    require_in_heap(mutator, object);
    const midden::ObjectId id = midden::id_of(*unwrap(mutator), object);
    if (id == midden::ObjectId::none) throw std::bad_alloc();
    return static_cast<midden_id>(id);
  });
}

midden_id midden_peek_id(midden_mutator* mutator, const void* object) noexcept {
  return static_cast<midden_id>(midden::peek_id(*unwrap(mutator), object));
}

void* midden_find(midden_mutator* mutator, midden_id id) noexcept {
  return midden::find(*unwrap(mutator), midden::ObjectId{id});
}
