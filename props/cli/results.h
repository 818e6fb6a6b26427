// The results of a run of midden-props, summed over its rounds.

#pragma once

#include "props/protocol.h"
#include "support/junit.h"

namespace midden::props {

struct Results {
  // Adds a result to the test's totals. A test keeps the explanation of its worst verdict.
  void add(const std::string& name, const TestResult& result);
  // Returns the worst verdict of any test, or vacuous if no test ran.
  Verdict verdict() const;

  // Each of these returns one line, without a newline.
  std::string as_text() const;
  std::string as_json() const;

  TestSuite as_junit() const;

  std::uint64_t seed = 0;  // the first round's seed; each later round adds one
  std::uint64_t rounds = 0;
  nlohmann::ordered_map<std::string, TestResult> tests{};  // by SUITE.NAME, in the order they ran
};

}  // namespace midden::props
