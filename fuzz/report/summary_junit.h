// A campaign's summary, for --junit.

#pragma once

#include "fuzz/folder/summary.h"
#include "support/junit.h"

namespace midden::fuzz {

// A test case for each finding, and for each lane that has none. The worst is the summary's
// verdict.
TestSuite test_suite_of(const Summary& summary);

}  // namespace midden::fuzz
