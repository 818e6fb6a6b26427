#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "midden/config.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// The Config that a heap runs with: the embedder's, under the environment's overrides, validated.
// Its views point into this.
class Settings {
 public:
  // Throws std::invalid_argument, naming the field or the variable.
  explicit Settings(const Config& wanted);
  Settings(const Settings&) = delete;
  Settings& operator=(const Settings&) = delete;

  const Config& config() const { return config_; }
  // MIDDEN_ZEAL_STALL_NS, which has no field.
  std::uint64_t zeal_stall_ns() const { return zeal_stall_ns_; }

 private:
  Config config_;
  std::vector<std::uint64_t> zeal_at_;  // sorted
  std::uint64_t zeal_stall_ns_ = 0;
  std::string require_;
  std::string trace_file_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
