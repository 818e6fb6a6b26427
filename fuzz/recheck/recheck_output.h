// Presents the results of a recheck: as text, as JSON, or as JUnit test cases.

#pragma once

#include "fuzz/recheck/recheck.h"
#include "support/junit.h"

namespace midden::fuzz {

// The lines on one bug, and the last line of the whole recheck.
std::string describe_recheck(const BugRecheck& bug);
std::string describe_recheck_verdict(const std::vector<BugRecheck>& bugs, std::uint64_t seed);

std::string print_recheck_json(const std::vector<BugRecheck>& bugs, std::uint64_t seed);

TestSuite test_suite_of(const std::vector<BugRecheck>& bugs, std::uint64_t seed);

}  // namespace midden::fuzz
