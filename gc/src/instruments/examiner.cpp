#include "instruments/examiner.h"

#include "heap_state.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

Examiner::Examiner(HeapState& heap)
    : spaces_(heap.spaces),
      obituaries_(heap.config.instruments.quarantine_cycles),
      vacated_(heap.spaces.table) {
  const Instruments& instruments = heap.config.instruments;
  if (instruments.protect_fromspace)
    protection_.emplace(instruments, spaces_, obituaries_, heap.probes);
  if (instruments.verify) verifier_.emplace(heap, obituaries_, protection());
}

void Examiner::before_cycle(const CycleStats& cycle, const MutatorState& leader) {
  obituaries_.begin_cycle({cycle.number, cycle.kind, cycle.cause, cycle.zeal_point, leader.name,
                           platform::CallStack::here()});
  if (verifier_) verifier_->before_cycle(cycle.number);
}

// Now, since a major clears the marks by which old objects are found.
void Examiner::before_condemning(Extent extent) {
  const auto enrol = [this](Ref object, std::size_t /*bytes*/) { vacated_.insert(object.start()); };
  if (extent == Extent::young) {
    spaces_.young.for_each(spaces_.table,
                           [&](BlockId id) { spaces_.for_each_object_in(id, enrol); });
  } else {
    spaces_.for_each_object(enrol);
  }
}

// Before the sweep, whose destructors may free the Types of the dead.
void Examiner::after_trace() {
  vacated_.for_each([this](Address start) {
    if (spaces_.marks.test(start)) {
      vacated_.erase(start);
    } else {
      obituaries_.add(Ref::starting_at(start));
    }
  });
}

void Examiner::after_sweep() {
  if (protection_) protection_->after_sweep();
}

void Examiner::after_evacuation() {
  spaces_.pool.for_each_span([this](BlockId id) {
    if (spaces_.table.generation_of(id) != Generation::condemned) return;
    const Range block = spaces_.table.range_of(id);
    for (Address start = spaces_.marks.find_set(block); start != block.end;) {
      const Ref object = Ref::starting_at(start);
      vacated_.insert(start);
      obituaries_.add(object);
      start = spaces_.marks.find_set({start + Ref(object.header().copy()).bytes(), block.end});
    }
  });
}

void Examiner::after_cycle(const CycleStats& cycle) {
  if (protection_) protection_->end_cycle(cycle.number);
  if (verifier_) verifier_->after_cycle(cycle.number, vacated_);
  vacated_.clear();
  obituaries_.end_cycle();
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
