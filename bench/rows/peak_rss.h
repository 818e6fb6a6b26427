#pragma once

#include <cstddef>
#include <fstream>
#include <stdexcept>
#include <string>

namespace midden::bench {

// This avoids getrusage(), whose peak survives exec and so may belong to the parent process.
inline std::size_t peak_rss_bytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (std::size_t peak_kib = 0; word == "VmHWM:" && status >> peak_kib) return peak_kib * 1024;
  }
  throw std::runtime_error("/proc/self/status gives no VmHWM");
}

}  // namespace midden::bench
