// A campaign's summary, for a person.

#pragma once

#include <string>

#include "fuzz/campaign/summary.h"

namespace midden::fuzz {

// One line, without its newline.
std::string describe_progress(const Summary& summary, const Plan& plan);

// Whole lines: each bug, what was exercised, and last of all the verdict.
std::string describe_summary(const Summary& summary);

}  // namespace midden::fuzz
