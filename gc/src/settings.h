#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "midden/config.h"
#include "reservation.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// The Config that a heap runs with: the embedder's Config, with the environment's overrides
// applied, and validated. The string views and spans in config() point into this object.
class Settings {
 public:
  // Throws std::invalid_argument, naming the field or the variable.
  explicit Settings(const Config& wanted);
  Settings(const Settings&) = delete;
  Settings& operator=(const Settings&) = delete;

  const Config& config() const { return config_; }
  const HeapSize& size() const { return size_; }
  // Returns MIDDEN_ZEAL_STALL_NS, which has no field in Config.
  std::uint64_t zeal_stall_ns() const { return zeal_stall_ns_; }

 private:
  Config config_;
  HeapSize size_{};
  std::vector<std::uint64_t> zeal_at_;  // sorted
  std::uint64_t zeal_stall_ns_ = 0;
  std::string require_;
  std::string trace_file_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
