#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "fuzz/recheck/recheck.h"
#include "support/junit.h"

namespace midden::fuzz {

// Whole lines, for a terminal.
std::string describe_recheck(const BugRecheck& bug);
std::string describe_recheck_verdict(const std::vector<BugRecheck>& bugs, std::uint64_t seed);

// One line of JSON.
std::string print_recheck_json(const std::vector<BugRecheck>& bugs, std::uint64_t seed);

TestSuite test_suite_of(const std::vector<BugRecheck>& bugs, std::uint64_t seed);

}  // namespace midden::fuzz
