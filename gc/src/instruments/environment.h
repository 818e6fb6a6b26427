// The MIDDEN_* variables.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "midden/config.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// Overrides what the variables set. MIDDEN_ZEAL_AT's points go to `zeal_at`. Throws
// std::invalid_argument, naming the variable, for a value that it cannot use.
void apply_environment(Config& config, std::vector<std::uint64_t>& zeal_at);

// Zero if MIDDEN_ZEAL_STALL_NS is not set. Throws as above.
std::uint64_t read_zeal_stall_ns();

// The assignments that give a program these instruments: "MIDDEN_ZEAL=1 MIDDEN_SEED=7".
std::string as_variables(const Instruments& instruments);

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
