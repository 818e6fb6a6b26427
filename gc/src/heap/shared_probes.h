#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "midden/internal/flavour.h"
#include "midden/probes.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// A heap's probe counts, which any thread may add to. Hot paths count in a local ProbeCounts and
// add it in one call. Counting is relaxed and has no switch point, so it cannot change an
// interleaving.
class SharedProbes {
 public:
  void hit(Probe probe, std::uint64_t times = 1) {
    counts_[static_cast<std::size_t>(probe)].fetch_add(times, std::memory_order_relaxed);
  }

  void add(const ProbeCounts& counts) {
    for (const ProbeInfo& info : probe_table) {
      if (counts[info.probe] != 0) hit(info.probe, counts[info.probe]);
    }
  }

  std::uint64_t count(Probe probe) const {
    return counts_[static_cast<std::size_t>(probe)].load(std::memory_order_relaxed);
  }

  ProbeCounts read() const {
    ProbeCounts counts;
    for (const ProbeInfo& info : probe_table) counts[info.probe] = count(info.probe);
    return counts;
  }

 private:
  std::array<std::atomic<std::uint64_t>, probe_table.size()> counts_{};
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
