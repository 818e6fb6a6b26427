#pragma once

#include "bridge.h"

namespace midden::inline MIDDEN_FLAVOUR::c_api {

// Passes the C form of `cycle` to `config.on_cycle`.
void report_cycle(const CycleStats& cycle, const midden_config& config);

}  // namespace midden::inline MIDDEN_FLAVOUR::c_api
