// The parts of a heap. It only holds them together: each part is handed the others that it needs.

#pragma once

#include "collect/crew.h"
#include "collect/trace_scratch.h"
#include "heap/finalizer_table.h"
#include "heap/id_table.h"
#include "heap/old_sweep.h"
#include "heap/range_claims.h"
#include "heap/remembered_set.h"
#include "heap/spaces.h"
#include "instruments/cycle_trace.h"
#include "instruments/examiner.h"
#include "instruments/session.h"
#include "instruments/shared_probes.h"
#include "instruments/zeal.h"
#include "midden/testing.h"
#include "mutator/allocator.h"
#include "mutator/fork.h"
#include "mutator/rendezvous.h"
#include "mutator/root_registry.h"
#include "platform/process_lock.h"
#include "policy/pacer.h"
#include "policy/promotion_ledger.h"
#include "settings.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

template <class Part, class Argument>
std::optional<Part> make_if(bool wanted, Argument& argument) {
  return wanted ? std::optional<Part>(std::in_place, argument) : std::nullopt;
}

struct HeapState {
  explicit HeapState(const Config& wanted) : settings(wanted) {
    const auto add = [this](void* bitmap) { spaces.pool.add_bitmap(bitmap); };
    for (void* const bitmap : {spaces.marks.words(), spaces.destructible.words()}) add(bitmap);
    for (void* const bitmap : remembered.bitmaps()) add(bitmap);
    scratch.for_each_bitmap(add);
  }

  const Settings settings;
  const Config& config = settings.config();
  SharedProbes probes{};
  Spaces spaces{config, probes};
  RememberedSet remembered{spaces.table};
  OldSweep old_sweep{config, spaces, probes};
  Crew crew{config, spaces.crew_lock, probes};
  TraceScratch scratch{config, spaces.table, spaces.crew_lock, crew.seats()};
  RangeClaims rewritten_ranges{spaces.table, config.range_blocks};
  EntryCount table_entries{};
  IdTable ids{spaces.geometry(), table_entries, probes};
  FinalizerTable finalizers{spaces.geometry(), table_entries, probes};
  const RootRegistry::Lease roots_lease = RootRegistry::lease(spaces.geometry());
  RootRegistry& roots = *roots_lease;
  Pacer pacer{config, spaces.pool.capacity_bytes(), table_entries};
  PromotionLedger ledger{config};
  Allocator allocator{config, spaces, old_sweep, pacer, probes};
  Rendezvous rendezvous{config, probes};

  std::uint64_t cycles = 0;              // inside a pause
  std::size_t awaiting_sweep_bytes = 0;  // by the last cycle's account
  std::size_t object_bytes = 0;          // as the last cycle left them
  testing::Inspector* inspector = nullptr;
  // Its mutator detached with a cycle deferred, so the next to attach runs it.
  std::atomic<bool> has_unowned_cycle = false;
  // Only the child of a fork sets these.
  bool remembered_set_is_suspect = false;  // so the next cycle must be a major
  bool lost_to_fork = false;               // it was copied in the middle of a pause

  const Instruments& instruments = config.instruments;
  std::optional<Zeal> zeal = make_if<Zeal>(instruments.has_zeal(), settings);
  std::optional<Examiner> examiner =
      make_if<Examiner>(instruments.protect_fromspace || instruments.verify, *this);
  std::optional<CycleTrace> trace = [this] {
    const platform::ProcessLock lock;  // for the trace's process-wide count of heaps
    return make_if<CycleTrace>(!instruments.trace_file.empty(), instruments.trace_file);
  }();
  // Last, so that a signal handler or a fork sees only whole heaps.
  Session session{*this};
  ForkEntry fork_entry{*this};
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
