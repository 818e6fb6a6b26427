// What a worker says to the driver: one line of JSON.
//
// Today's driver runs the workers of old commits. So a key may be added at any time, and a reader
// ignores the keys that it does not know; any other change takes a new version.

#pragma once

#include <string>

#include "bench/rows/table.h"

namespace midden::bench {

// The rows, metrics, settings and probes of this commit.
std::string print_catalogue();

// A run's checksum, metrics and probes; its `faults`; and its subject, under `unmet`, if that did
// not happen. What was not measured is left out.
std::string print_sample(const Row& row, const Measurement& run);

}  // namespace midden::bench
