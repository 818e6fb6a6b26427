// What midden-props and its child process, props-worker, tell each other.
//
// midden-props passes Options as flags. The worker answers with events, which are lines of JSON on
// its stdout, mixed in with GoogleTest's own output:
//
//   {"event": "ready"}
//   {"event": "begin", "test": "Property.IdsAndPinsHold"}
//   {"event": "end", "verdict": "fail", "explanation": "...", "cases": 7, "subjects": {...},
//    "scenario": "IdsAndPinsHold.scn"}
//
// A skipped test ends with {"event": "skip"} instead.

#pragma once

#include <fmt/core.h>

#include <chrono>
#include <filesystem>
#include <map>
#include <string>

#include "support/json_adapters.h"
#include "support/verdict.h"

namespace midden::props {

// Each event starts with this character. It is ASCII's record separator, as in RFC 7464.
inline constexpr char event_mark = '\x1e';

// The options for one round. A round runs each property once, with one seed.
struct Options {
  std::uint64_t seed = 1;
  int cases = 200;
  std::filesystem::path out = ".";  // the folder for counterexamples
  // A property is skipped if it has not begun by this time.
  std::optional<std::chrono::steady_clock::time_point> deadline{};

  // Returns the command that reruns the tests that match a GoogleTest filter, on the same cases.
  std::string replay_command(std::string_view filter) const {
    return fmt::format("midden-props --gtest_filter='{}' --seed {} --cases {}", filter, seed,
                       cases);
  }
};

// The result of a property, or of one of the tests in harness_test.cpp.
struct TestResult {
  Verdict verdict = Verdict::pass;
  std::string explanation{};                        // why the test did not pass
  std::uint64_t cases = 0;                          // how many cases passed
  std::map<std::string, std::uint64_t> subjects{};  // how many of those had each subject
  std::string scenario{};                           // the counterexample's file, if there is one
};
// The verdict is sent by its name, so it is not listed here.
MIDDEN_JSON_STRUCT(TestResult, explanation, cases, subjects, scenario)

}  // namespace midden::props
