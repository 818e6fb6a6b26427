#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "midden/internal/flavour.h"
#include "midden/probes.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// A heap's probe counts. Any thread may add to them; hot paths count in a ProbeCounts of their own
// and add it in one go. Counting orders nothing and is no switch point, so it changes no run.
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
