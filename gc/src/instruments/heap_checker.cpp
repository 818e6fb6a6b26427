#include "instruments/heap_checker.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

HeapChecker::HeapChecker(const TraceParts& parts, SharedProbes& probes)
    : spaces_(parts.spaces),
      freed_log_(parts.config.instruments.quarantine_cycles),
      vacated_(parts.spaces.table) {
  const Instruments& instruments = parts.config.instruments;
  if (instruments.protect_fromspace) protection_.emplace(instruments, spaces_, freed_log_, probes);
  if (instruments.verify) verifier_.emplace(parts, probes, freed_log_, protection());
}

void HeapChecker::on_cycle_began(const CycleStats& cycle) {
  freed_log_.begin_cycle({cycle.number, cycle.kind, cycle.cause, cycle.zeal_point, leader_->name,
                          platform::CallStack::here()});
  if (verifier_) verifier_->before_cycle(cycle.number);
}

// Lists the objects before the cycle condemns them, because a major then clears the marks by which
// old objects are found.
void HeapChecker::before_condemning(const CycleStats& cycle) {
  const auto enrol = [this](Ref object, std::size_t /*bytes*/) { vacated_.insert(object.start()); };
  if (cycle.kind == Collection::minor) {
    spaces_.young.for_each(spaces_.table,
                           [&](BlockId id) { spaces_.for_each_object_in(id, enrol); });
  } else {
    spaces_.for_each_object(enrol);
  }
}

// Logs the moved and dead objects before the sweep, whose destructors may free their Types.
void HeapChecker::after_trace() {
  vacated_.for_each([this](Address start) {
    if (spaces_.marks.test(start)) {
      vacated_.erase(start);
    } else {
      freed_log_.add(Ref::starting_at(start));
    }
  });
}

void HeapChecker::after_sweep() {
  if (protection_) protection_->after_sweep();
}

void HeapChecker::after_evacuation() {
  spaces_.pool.for_each_span([this](BlockId id) {
    if (spaces_.table.generation_of(id) != Generation::condemned) return;
    const Range block = spaces_.table.range_of(id);
    for (Address start = spaces_.marks.find_set(block); start != block.end;) {
      const Ref object = Ref::starting_at(start);
      vacated_.insert(start);
      freed_log_.add(object);
      start = spaces_.marks.find_set({start + Ref(object.header().copy()).bytes(), block.end});
    }
  });
}

void HeapChecker::on_cycle_ended(const CycleStats& cycle) {
  if (protection_) protection_->end_cycle(cycle.number);
  if (verifier_) verifier_->after_cycle(cycle.number, vacated_);
  vacated_.clear();
  freed_log_.end_cycle();
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
