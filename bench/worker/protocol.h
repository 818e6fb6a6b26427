// The worker answers each command of the driver with one line of JSON.
//
// The driver also runs the workers of old commits, so the format must stay compatible. A key may be
// added at any time, since readers ignore unknown keys. Any other change needs a new version.

#pragma once

#include <string>

#include "bench/rows/row.h"

namespace midden::bench {

// Answers `describe` with the rows, metrics, settings and probes of this commit.
std::string print_catalogue();

// Answers `run` with the checksum, metrics, probes and faults. If the row's subject did not happen,
// it is listed under "unmet". A metric that was not measured is left out.
std::string print_sample(const Row& row, const Measurement& run);

}  // namespace midden::bench
