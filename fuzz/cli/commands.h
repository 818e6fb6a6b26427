// The subcommands of midden-fuzz. Each prints its own result, and throws std::runtime_error for bad
// input.

#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "fuzz/campaign/plan.h"
#include "fuzz/recheck/recheck.h"
#include "support/junit.h"

namespace midden::fuzz {

enum class Format : std::uint8_t { text, json };

struct RunRequest {
  Agenda agenda;  // as much of one as the flags give
  Limits limits;
  std::uint32_t seed = 0;
  Guidance guidance = Guidance::coverage;
  std::optional<std::filesystem::path> folder;
  bool must_exist = false;                // as `resume` has it
  std::vector<std::string> command_line;  // for the folder's own copy of the tool
  JUnitFile junit{};
};

struct ReportRequest {
  std::filesystem::path folder;
  std::optional<std::filesystem::path> page;
  bool measure_coverage = false;
  JUnitFile junit{};
};

struct RecheckRequest {
  std::filesystem::path folder;
  std::vector<std::string> findings;  // empty for all
  RecheckOptions options;
  JUnitFile junit{};
};

struct MergeRequest {
  std::vector<std::filesystem::path> parts;
  std::optional<std::filesystem::path> folder;
  JUnitFile junit{};
};

Verdict run_command(const RunRequest& request, Format format);
Verdict report_command(const ReportRequest& request, Format format);
Verdict recheck_command(const RecheckRequest& request, Format format);
Verdict merge_command(const MergeRequest& request, Format format);

// Prints the lanes that run_command would run, one to a line.
void list_lanes(const RunRequest& request);

}  // namespace midden::fuzz
