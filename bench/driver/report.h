// What a command came to, for a person and as JSON.

#pragma once

#include <string>
#include <vector>

#include "bench/driver/json_file.h"
#include "support/verdict.h"

namespace midden::bench {

struct Check {
  Verdict verdict;
  std::string row;
  std::string metric;  // or what else was checked, such as "checksum"
  std::string detail;
  Json figures = Json::object();  // more keys for --json
};

struct Report {
  std::vector<Check> checks{};
  std::string text{};          // the command's own lines
  Json json = Json::object();  // the command's own keys
  // For a command that holds the collector to nothing: its last line, where PASS would mislead.
  std::string disclaimer{};
  // What the machine kept the command from doing, though its figures stand. The exit status is 2.
  std::string error{};

  void add(const std::vector<Check>& more) {
    checks.insert(checks.end(), more.begin(), more.end());
  }

  // The worst of the checks'. With none, nothing was shown, so it is vacuous unless it disclaims
  // that.
  Verdict verdict() const;
};

Json json_of(const std::vector<Check>& checks);
Json json_of(const Report& report);

// The command's lines, then the checks that did not pass, then the verdict.
std::string print_report(const Report& report);

// One line each.
std::string print_checks(const std::vector<Check>& checks);

}  // namespace midden::bench
