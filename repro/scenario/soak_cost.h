#pragma once

#include "repro/scenario/cost.h"

namespace midden::repro {

// As estimate_cost, for a soak: on the release build, with no shadow heap. It follows what each
// root holds, since a long program drops nearly all that it makes.
Cost estimate_soak_cost(const Scenario& scenario);

}  // namespace midden::repro
