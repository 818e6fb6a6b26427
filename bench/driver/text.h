// Formats figures and tables for a person to read.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "bench/driver/statistics.h"

namespace midden::bench {

using Names = std::vector<std::string>;
using Table = std::vector<Names>;

// Returns "12.3 ms", "16.0 MiB" or "205". The unit is a metric's, or "ratio".
std::string print_amount(double value, std::string_view unit);
// Returns "0.250 [0.231, 0.270]", or only the value if the interval has no width.
std::string print_estimate(const Estimate& estimate, std::string_view unit);
// Returns one line for each row of the table, with the columns aligned.
std::string print_table(const Table& table);

}  // namespace midden::bench
