// The parts of a heap. It only holds them together: each part is handed the others that it needs.

#pragma once

#include "collect/mark_stack.h"
#include "heap/finalizer_table.h"
#include "heap/id_table.h"
#include "heap/remembered_set.h"
#include "heap/spaces.h"
#include "instruments/shared_probes.h"
#include "midden/testing.h"
#include "mutator/allocator.h"
#include "mutator/rendezvous.h"
#include "mutator/root_registry.h"
#include "policy/pacer.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

struct HeapState {
  const Config config;
  SharedProbes probes{};
  Spaces spaces{config, probes};
  RememberedSet remembered{spaces.table};
  MarkStack mark_stack{spaces.table, config.mark_stack_entries};
  IdTable ids{spaces.geometry(), probes};
  FinalizerTable finalizers{spaces.geometry(), probes};
  RootRegistry roots{spaces.geometry()};
  Pacer pacer{config, spaces.pool.capacity_bytes()};
  Allocator allocator{config, spaces, pacer, probes};
  Rendezvous rendezvous{config, probes};

  std::uint64_t cycles = 0;  // inside a pause
  testing::Inspector* inspector = nullptr;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
