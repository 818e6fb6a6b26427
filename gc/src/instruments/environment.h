// Reads the MIDDEN_* environment variables.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "midden/config.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

inline constexpr std::uint64_t max_zeal = std::uint64_t{1} << 60U;

// Overrides the fields of `config` for which a variable is set. MIDDEN_ZEAL_AT's points go to
// `zeal_at`. Throws std::invalid_argument, naming the variable, if a value is invalid.
void apply_environment(Config& config, std::vector<std::uint64_t>& zeal_at);

// Returns MIDDEN_ZEAL_STALL_NS, or zero if it is not set. Throws std::invalid_argument if it is
// invalid.
std::uint64_t read_zeal_stall_ns();

// Returns the variable settings that turn these instruments on, such as "MIDDEN_ZEAL=1
// MIDDEN_SEED=7".
std::string as_variables(const Instruments& instruments);

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
