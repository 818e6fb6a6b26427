#include "midden/heap.h"

#include "heap_state.h"

namespace midden::inline MIDDEN_FLAVOUR {
namespace {

void destroy_all_objects(internal::Spaces& spaces, internal::SharedProbes& probes) {
  spaces.pool.for_each_span([&](internal::BlockId id) {
    if (!spaces.table[id].has_destructors) return;
    spaces.marks.clear(spaces.table.range_of(id));
    probes.hit(Probe::destructor_at_teardown, spaces.destroy_unmarked(id));
  });
}

}  // namespace

Heap::Heap(const Config& config) {
  internal::note_heap_wanted();
  state_ = std::make_unique<internal::HeapState>(config);
}

Heap::~Heap() {
  internal::HeapState& heap = *state_;
  MIDDEN_CHECK(heap.rendezvous.mutators().empty(), "a heap outlives its mutators");
  // Destructors come first: they may release handles.
  destroy_all_objects(heap.spaces, heap.probes);
  heap.finalizers.drop_all();
  heap.roots.orphan_all(heap.probes);
  if (heap.inspector != nullptr) heap.inspector->after_teardown(heap.probes.read());
}

const Config& Heap::config() const { return state_->config; }

ProbeCounts Heap::probes() const { return state_->probes.read(); }

void Heap::remove_external_bytes(std::size_t bytes) { state_->pacer.refund_external(bytes); }

}  // namespace midden::inline MIDDEN_FLAVOUR
