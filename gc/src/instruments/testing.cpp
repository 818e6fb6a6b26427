#include "midden/testing.h"

#include "heap_state.h"

namespace midden::inline MIDDEN_FLAVOUR::testing {

void set_inspector(Heap& heap, Inspector& inspector) { state_of(heap).inspector = &inspector; }

void set_relocation_listener(Heap& heap, relocation::Listener& listener) {
  state_of(heap).spaces.report.set_listener(listener);
}

OldGrowth old_growth(const Heap& heap) {
  const internal::Pacer& pacer = state_of(heap).pacer;
  const policy::Pace<std::size_t>& pace = pacer.pace();
  return {pace.old_growth + policy::external_growth(pace, pacer.external_bytes()),
          pace.old_growth_budget};
}

Space space_of(const Heap& heap, const void* address) {
  const internal::HeapGeometry& geometry = state_of(heap).spaces.geometry();
  if (!geometry.contains(internal::address_of(address))) return Space::outside;
  const internal::Generation generation = geometry.generation_at(internal::address_of(address));
  MIDDEN_CHECK(generation != internal::Generation::condemned, "no block stays condemned");
  if (generation == internal::Generation::free) return Space::free;
  return generation == internal::Generation::young ? Space::young : Space::old;
}

void for_each_object(const Heap& heap, const ObjectCallback& callback) {
  state_of(heap).spaces.for_each_object([&](internal::Ref object, std::size_t bytes) {
    callback({object.pointer(), &object.type(), bytes});
  });
}

void for_each_queued_finalizer(const Heap& heap,
                               const std::function<void(void* object, void* data)>& callback) {
  state_of(heap).finalizers.for_each_queued(
      [&](const internal::FinalizerCall& call) { callback(call.object.pointer(), call.data); });
}

}  // namespace midden::inline MIDDEN_FLAVOUR::testing
