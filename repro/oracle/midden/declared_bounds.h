// The bounds that Midden declares to the promises tier. docs/collector.md states them.

#pragma once

#include <algorithm>

#include "repro/oracle/promises/ledger.h"

namespace midden::repro {

// With the library's default settings, the footprint may be 2.5 times the live bytes plus 128 MiB.
inline PromisedBounds declared_bounds(const HeapSettings& settings) {
  return {.live_percent = 150 + settings.old_growth_percent,
          .slack_bytes = std::max(settings.initial_nursery_bytes, settings.max_nursery_bytes) +
                         settings.min_old_growth_bytes,
          .release_factor = 16,
          .work_factor = 16,
          .least_cycle_bytes = settings.min_nursery_bytes};
}

}  // namespace midden::repro
