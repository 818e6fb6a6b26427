// What the rounds of one run of midden-props have come to.

#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "repro/scenario/outcome.h"
#include "support/junit.h"

namespace midden::props {

// A property, or one of the harness's own tests, summed over the rounds.
struct TestOutcome {
  std::string name;  // SUITE.NAME
  Verdict verdict = Verdict::pass;
  std::string explanation{};  // of that verdict
  bool is_property = false;
  std::uint64_t cases = 0;
  std::map<std::string, std::uint64_t> subjects{};  // the cases in which each happened
  std::string scenario{};                           // the counterexample's file
};

struct Results {
  std::uint64_t seed = 0;  // of the first round; each later one has the next
  std::uint64_t rounds = 0;
  std::vector<TestOutcome> tests{};

  // Adds to the test of the same name, if there is one.
  void add(const TestOutcome& outcome);
  // Vacuous if no test ran.
  Verdict verdict() const;
};

// Each is one line, with its newline.
std::string describe_results(const Results& results);
std::string print_results_json(const Results& results);

TestSuite test_suite_of(const Results& results);

}  // namespace midden::props
