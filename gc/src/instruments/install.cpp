#include "instruments/install.h"

#include "instruments/cycle_trace.h"
#include "instruments/heap_checker.h"
#include "instruments/session.h"
#include "instruments/zeal.h"
#include "mutator/heap_state.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

void install_instruments(HeapState& heap) {
  const Instruments& instruments = heap.config.instruments;
  Listeners& listeners = heap.listeners;
  const Zeal* zeal = nullptr;
  if (instruments.has_zeal()) {
    zeal = &listeners.add<Zeal>(heap.settings, heap.probes);
    heap.safepoint.watch_every_poll();
  }
  const Protection* protection = nullptr;
  if (instruments.protect_fromspace || instruments.verify)
    protection = listeners.add<HeapChecker>(heap.trace_parts, heap.probes).protection();
  if (!instruments.trace_file.empty()) {
    const platform::ProcessLock lock;  // guards the process-wide count of traced heaps
    listeners.add<CycleTrace>(instruments.trace_file);
  }
  if (instruments.any()) listeners.add<Session>(instruments, heap.probes, zeal, protection);
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
