// Runs midden-bench as a user does.

#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <string>

#include "bench/driver/json_file.h"
#include "bench/driver/tool.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/text.h"

namespace midden::bench::tests {

using test::read_file;
using test::says;
using test::ScratchFolder;

enum Status : int { passed = 0, failed = 1, refused = 2, vacuous = 3 };

struct Answer {
  int status;
  std::string output;
  std::string errors;

  Json json() const { return parse_json(output, "stdout, beside the errors: " + errors); }

  // Returns null if there is no such check.
  Json check(const std::string& row, const std::string& metric) const {
    const Json report = json();
    for (const Json& entry : report.at("checks")) {
      if (entry.at("row") == row && entry.at("metric") == metric) return entry;
    }
    return nullptr;
  }
};

inline Answer bench(Names arguments, const std::filesystem::path& folder = ".",
                    const Names& environment = {},
                    const std::filesystem::path& tool = MIDDEN_BENCH_TOOL) {
  arguments.insert(arguments.begin(), {"--chdir", folder, tool});
  const ProcessResult result = run_process({"env", arguments, environment}, child_time_limit);
  EXPECT_EQ(result.status.signal, 0) << result.errors;
  return {result.status.code, result.output, result.errors};
}

inline void expect_refusal(const Answer& answer, std::string_view cause) {
  EXPECT_EQ(answer.status, refused) << answer.output;
  EXPECT_TRUE(says(answer.errors, cause));
  EXPECT_EQ(answer.output, "");
}

// Asks that `keep` pauses a quarter as long, that `churn` gains no major, and that a probe fires.
inline Json sample_objective(const std::string& parent = std::string(40, 'a')) {
  Json objective = Json::parse(R"({
    "format": "midden-objective", "format_version": 1, "title": "Shorter pauses",
    "pairs": 3, "noise": 0.05,
    "checks": [{"rows": ["keep"], "metrics": ["pause_ms"], "measure": "ratio", "at_most": 0.25}],
    "non_regression": [{"rows": ["churn"], "metrics": ["majors", "pause_ms"]}],
    "probes": [{"rows": ["keep"], "must_fire": ["in_place"]}]})");
  objective["parent"] = parent;
  return objective;
}

}  // namespace midden::bench::tests
