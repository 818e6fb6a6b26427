// Parses and prints scenario text, whose format docs/scenarios.md describes.
//
//   midden-scenario 1
//   heap tenuring-age=1
//   require object_tenured
//   alloc r0 array 300
//   minor
//
// Malformed text is normal input for a fuzzer, so parse_scenario returns an error and never throws.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "repro/scenario/scenario.h"
#include "repro/scenario/settings.h"

namespace midden::repro {

struct ParsedScenario {
  Scenario scenario;
  // Each step's line number, counting from 1. It is indexed like scenario.threads.
  std::vector<std::vector<std::uint32_t>> step_lines;

  std::uint32_t line_of(StepIndex index) const { return step_lines[index.thread][index.step]; }
};

struct ParseError {
  std::uint32_t line = 1;
  std::string cause;  // what was expected, and what was found
};

using ParseResult = std::variant<ParsedScenario, ParseError>;

// A scenario that parses has valid settings and canonical steps. It may still be past a limit.
ParseResult parse_scenario(std::string_view text);

// Parsing the text gives the scenario back, if its settings are valid and its steps canonical.
std::string print_scenario(const Scenario& scenario);

// These print one part of a scenario's text, with no newline.
std::string print_step(const Step& step);
std::string print_root(Root root);
std::string print_fault(const Fault& fault);
std::string print_setting(const Setting& setting, std::uint64_t value);

// Returns the op's syntax, such as "alloc TO SHAPE [LENGTH]".
std::string print_usage(const OpInfo& info);

// Returns "4k" for 4096, and plain digits for a number that no suffix gives exactly.
std::string print_size(std::uint64_t bytes);

}  // namespace midden::repro
