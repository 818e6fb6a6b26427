// Figures and tables, for a person.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "bench/driver/statistics.h"

namespace midden::bench {

// "12.3 ms", "16.0 MiB", "205". Ratios have the unit "ratio".
std::string print_amount(double value, std::string_view unit);
// "0.250 [0.231, 0.270]", or just the value if it is exact.
std::string print_estimate(const Estimate& estimate, std::string_view unit);

using Table = std::vector<std::vector<std::string>>;

// Whole lines, with the columns aligned.
std::string print_table(const Table& table);

}  // namespace midden::bench
