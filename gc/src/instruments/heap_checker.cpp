// Tracks what each cycle moves and frees, on behalf of Protection and the Verifier. A heap has a
// HeapChecker only if one of those is on.

#include "instruments/install.h"
#include "mutator/heap_state.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {
namespace {

class HeapChecker final : public Listener {
 public:
  explicit HeapChecker(HeapState& heap)
      : spaces_(heap.spaces),
        freed_log_(heap.config.instruments.quarantine_cycles),
        vacated_(heap.spaces.table) {
    const Instruments& instruments = heap.config.instruments;
    if (instruments.protect_fromspace)
      protection_.emplace(instruments, spaces_, freed_log_, heap.probes);
  }

  void on_world_stopped(MutatorState& leader) override { leader_ = &leader; }
  // Every cycle must finish in its pause, so that the checker sees all that it frees. Also, the
  // quarantine holds blocks that are neither committed nor free, which the Scavenger does not
  // expect.
  void amend(CycleRequest& request) override { request.finishes_in_pause = true; }
  void on_cycle_began(const CycleStats& cycle) override {
    freed_log_.begin_cycle({cycle.number, cycle.kind, cycle.cause, cycle.zeal_point, leader_->name,
                            platform::CallStack::here()});
  }

  // Lists the objects before the cycle condemns them, because a major then clears the marks by
  // which old objects are found.
  void before_condemning(const CycleStats& cycle) override {
    const auto enrol = [this](Ref object, std::size_t /*bytes*/) {
      vacated_.insert(object.start());
    };
    if (cycle.kind == Collection::minor) {
      // This may list old objects that share a block with young ones, but those stay marked.
      spaces_.young.for_each(spaces_.table,
                             [&](BlockId id) { spaces_.for_each_object_in(id, enrol); });
    } else {
      spaces_.for_each_object(enrol);
    }
  }

  // Logs the moved and dead objects before the sweep, whose destructors may free their Types.
  void after_trace() override {
    vacated_.for_each([this](Address start) {
      if (spaces_.marks.test(start)) {
        vacated_.erase(start);
      } else {
        freed_log_.add(Ref::starting_at(start));
      }
    });
  }

  void after_sweep() override {
    if (protection_) protection_->protect_vacated();
  }

  void after_evacuation() override {
    spaces_.pool.for_each_span([this](BlockId id) {
      if (spaces_.table[id].generation != Generation::condemned) return;
      spaces_.for_each_moved_in(id, [this](Ref object, std::size_t /*bytes*/) {
        vacated_.insert(object.start());
        freed_log_.add(object);
      });
    });
  }

  void after_compaction() override {
    if (protection_) protection_->protect_vacated();
  }

  void on_cycle_ended(const CycleStats& cycle) override {
    if (protection_) protection_->end_cycle(cycle.number);
  }

  // The records are dropped only now, because the Verifier reads them in its on_cycle_ended.
  void after_cycle(const CycleStats& /*cycle*/) override {
    vacated_.clear();
    freed_log_.end_cycle();
  }

  Vacancies vacancies() const {
    return {freed_log_, vacated_, protection_ ? &*protection_ : nullptr};
  }

 private:
  Spaces& spaces_;
  const MutatorState* leader_ = nullptr;
  FreedObjectLog freed_log_;
  // The start addresses of the objects that this cycle moved or freed. Until the trace ends, it
  // holds every object that the cycle might move or free.
  AddressSet vacated_;
  std::optional<Protection> protection_;
};

}  // namespace

Vacancies add_heap_checker(HeapState& heap) {
  return heap.listeners.add<HeapChecker>(heap).vacancies();
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
