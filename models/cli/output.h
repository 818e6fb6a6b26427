#pragma once

#include <cstdint>
#include <string>

#include "models/agenda.h"
#include "support/junit.h"

namespace midden::models {

enum class VariantTraces : std::uint8_t { hidden, shown };

// Both give whole lines.
std::string describe_report(const Report& report, VariantTraces traces);
std::string print_report_json(const Report& report);

std::string describe_claim(const TheoremReport& claim);

// A test case for each claim, and one for conformance.
TestSuite test_suite_of(const Report& report);

}  // namespace midden::models
