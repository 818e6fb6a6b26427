// Heaps, and the observer that forwards their events to C callbacks.

#include <array>
#include <string>

#include "bridge.h"
#include "config.h"
#include "growable.h"
#include "stats.h"

namespace midden::inline MIDDEN_FLAVOUR::c_api {
namespace {

class ForwardingObserver : public Observer {
 public:
  explicit ForwardingObserver(const midden_config& config)
      : data_(config.observer_data),
        on_cycle_(config.on_cycle),
        on_slow_mutator_(config.on_slow_mutator) {}

  void describe(midden_config& config) const {
    config.observer_data = data_;
    config.on_cycle = on_cycle_;
    config.on_slow_mutator = on_slow_mutator_;
  }

 private:
  void on_cycle(const CycleStats& cycle) override {
    if (on_cycle_ == nullptr) return;
    const midden_heap_stats heap = to_c(cycle.heap);
    const PhaseNanoseconds phase_ns = to_c(cycle.phases);
    const midden_cycle_stats stats = to_c(cycle, heap, phase_ns);
    on_cycle_(&stats, data_);
  }

  void on_slow_mutator(std::string_view name, std::chrono::milliseconds waited) override {
    if (on_slow_mutator_ == nullptr) return Observer::on_slow_mutator(name, waited);
    decltype(internal::MutatorState::name) terminated{};
    name.copy(terminated.data(), terminated.size() - 1);
    on_slow_mutator_(terminated.data(), static_cast<std::uint64_t>(waited.count()), data_);
  }

  void* data_;
  decltype(midden_config::on_cycle) on_cycle_;
  decltype(midden_config::on_slow_mutator) on_slow_mutator_;
};

// The observer is the first base, so that it outlives the Heap.
class ObservedHeap final : private ForwardingObserver, public Heap {
 public:
  explicit ObservedHeap(const midden_config& wanted)
      : ForwardingObserver(wanted),
        Heap(observed(from_c(wanted), *this)),
        require_(config().instruments.require),
        trace_file_(config().instruments.trace_file) {}

  midden_config config_in_force() const {
    midden_config in_force = to_c(config());
    describe(in_force);
    if (!require_.empty()) in_force.require = require_.c_str();
    if (!trace_file_.empty()) in_force.trace_file = trace_file_.c_str();
    return in_force;
  }

 private:
  static Config observed(Config config, Observer& observer) {
    config.observer = &observer;
    return config;
  }

  std::string require_;
  std::string trace_file_;
};

}  // namespace
}  // namespace midden::inline MIDDEN_FLAVOUR::c_api

using namespace midden::c_api;

midden_heap* midden_heap_create(const midden_config* config, midden_error* error) noexcept {
  return catching(error, "a heap, which reserves twice heap_limit_bytes of address space", [&] {
    const midden_config defaults = to_c(midden::Config{});
    return create<midden_heap, ObservedHeap>(config != nullptr ? read_growable(config, defaults)
                                                               : defaults);
  });
}

void midden_heap_destroy(midden_heap* heap) noexcept {
  delete static_cast<ObservedHeap*>(unwrap(heap));
}

void midden_get_config(const midden_heap* heap, midden_config* config,
                       size_t struct_bytes) noexcept {
  write_growable(static_cast<const ObservedHeap*>(unwrap(heap))->config_in_force(), config,
                 struct_bytes);
}

void midden_remove_external_bytes(midden_heap* heap, size_t bytes) noexcept {
  unwrap(heap)->remove_external_bytes(bytes);
}
