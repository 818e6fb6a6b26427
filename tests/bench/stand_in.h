// A git repository whose bench-worker is a script that reports what a test tells it to. The driver
// exports, builds and runs it exactly as it does the real one.

#pragma once

#include <fmt/format.h>

#include <fstream>

#include "tests/bench/support.h"
#include "tests/support/git.h"

namespace midden::bench::tests {

// The shell expands each figure, so it may depend on $2 (the row) and $3 (the first setting).
struct Script {
  std::string name = "tree";
  Names rows{"keep", "churn"};
  std::string checksum = "c0ffee";
  std::string pause_ms = "40";  // 1 ms of this is the sweep phase, and the rest is the copy phase
  std::string majors = "2";
  std::string probes = R"("in_place": 1)";
  std::string faults{};
  std::string unmet{};
  std::string prelude{};
  int protocol = 1;
};

class StandIn : public testing::Test {
 protected:
  StandIn() {
    std::filesystem::create_directory(root);
    git({"init", "--quiet"});
    std::ofstream(root / "CMakeLists.txt") << R"(
      cmake_minimum_required(VERSION 3.25)
      project(stand_in NONE)
      configure_file(worker libexec/midden/bench-worker COPYONLY)
      add_custom_target(bench-worker)
    )";
  }

  // Each run adds the script's name to the log; $runs counts the script's earlier runs.
  void write_worker(const Script& script) const {
    std::ofstream(root / "worker") << fmt::format(
        R"(#!/bin/sh
if [ "$1" = describe ]; then echo '{catalogue}'; exit; fi
touch '{log}'
runs=$(grep -c {name} '{log}')
echo {name} >> '{log}'
{prelude}
cat <<END
{{"protocol": {protocol}, "checksum": "{checksum}", "faults": [{faults}], "unmet": [{unmet}],
 "metrics": {{"pause_ms": {pause}, "copy_ms": $(({pause} - 1)), "sweep_ms": 1, "majors": {majors}}},
 "probes": {{{probes}}}, "a_key_from_the_future": []}}
END
)",
        fmt::arg("catalogue", catalogue_of(script).dump()), fmt::arg("log", log.string()),
        fmt::arg("name", script.name), fmt::arg("prelude", script.prelude),
        fmt::arg("protocol", script.protocol), fmt::arg("checksum", script.checksum),
        fmt::arg("faults", script.faults), fmt::arg("unmet", script.unmet),
        fmt::arg("pause", script.pause_ms), fmt::arg("majors", script.majors),
        fmt::arg("probes", script.probes));
    std::filesystem::permissions(root / "worker", std::filesystem::perms::owner_all);
  }

  std::string commit_all() const {
    git({"add", "--all"});
    git({"commit", "--quiet", "--allow-empty", "--message", "Change"});
    return git({"rev-parse", "HEAD"});
  }

  std::string commit_worker(const Script& script) const {
    write_worker(script);
    return commit_all();
  }

  Answer bench_here(Names arguments, const Names& environment = {}) const {
    arguments.insert(arguments.end(), {"--cache", scratch.path() / "cache"});
    return bench(arguments, root, environment);
  }

  std::string git(const Names& arguments) const {
    return output_of(test::git_in(root, arguments), "git failed");
  }

  ScratchFolder scratch;
  std::filesystem::path root = scratch.path() / "project";
  std::filesystem::path log = scratch.path() / "log";

 private:
  static Json catalogue_of(const Script& script) {
    Json catalogue =
        Json::parse(R"({"compiler": "sh", "probes": [{"name": "in_place"}], "metrics": [
      {"name": "pause_ms", "unit": "ms", "deterministic": false, "cost": false, "phase": false},
      {"name": "copy_ms", "unit": "ms", "deterministic": false, "cost": false, "phase": true},
      {"name": "sweep_ms", "unit": "ms", "deterministic": false, "cost": false, "phase": true},
      {"name": "majors", "unit": "count", "deterministic": true, "cost": true, "phase": false}]})");
    catalogue["protocol"] = script.protocol;
    for (const std::string& row : script.rows) {
      catalogue["rows"].push_back({{"name", row}, {"group", "promotion"}, {"deterministic", true}});
    }
    return catalogue;
  }
};

}  // namespace midden::bench::tests
