// The three forms of midden-prove's report: text, JSON and JUnit XML.

#pragma once

#include "models/run.h"
#include "support/junit.h"

namespace midden::models {

// Whether the text includes the trace that refutes each broken variant.
enum class VariantTraces : std::uint8_t { hidden, shown };

// The text that each of these returns ends with a newline.
std::string describe_report(const Report& report, VariantTraces traces);
std::string describe_theorem(const TheoremReport& report);
std::string print_report_json(const Report& report);

// Makes one test case for each theorem, and one for conformance.
TestSuite test_suite_of(const Report& report);

}  // namespace midden::models
