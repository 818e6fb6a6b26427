#include "fuzz/campaign/line_coverage.h"

#include "fuzz/folder/schema.h"
#include "fuzz/generator/budget.h"
#include "fuzz/report/text.h"
#include "support/lines.h"

namespace midden::fuzz {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::minutes coverage_time_limit{20};
constexpr std::size_t max_error_bytes = 2000;

// Shortens a full path to one such as "gc/src/heap.cpp". Returns "" for a file outside the
// collector.
std::string collector_file_in(std::string_view path) {
  for (const std::string_view folder : {"/gc/src/", "/gc/include/"}) {
    const std::size_t at = path.rfind(folder);
    if (at != std::string_view::npos) return std::string(path.substr(at + 1));
  }
  return {};
}

// In the LCOV format, `SF:PATH` starts a source file, and `DA:LINE,COUNT` says how often one of its
// lines ran.
std::map<std::string, FileCoverage> parse_lcov(std::string_view text) {
  std::map<std::string, FileCoverage> files;
  std::string name;
  for (const std::string_view line : split_lines(text)) {
    if (line.starts_with("SF:")) name = collector_file_in(line);
    if (name.empty() || !line.starts_with("DA:")) continue;
    ++files[name].lines;
    const auto number = static_cast<std::uint32_t>(std::stoul(std::string(line.substr(3))));
    if (line.ends_with(",0")) files[name].missed.insert(number);
  }
  return files;
}

std::string run_for_coverage(const Command& command, const Workspace& workspace) {
  if (!exists(command.program)) {
    throw CoverageError(fmt::format("no line coverage: {} is missing", command.program.string()));
  }
  std::string output;
  const auto gather = [&](std::string_view part) {
    output += part;
    workspace.supervision.while_waiting();
  };
  const ProcessResult result = run_process(command, coverage_time_limit, gather);
  if (result.status.succeeded()) return output;
  throw CoverageError(fmt::format("no line coverage: {} failed\n{}", command.program.string(),
                                  abridged(result.errors, max_error_bytes)));
}

}  // namespace

LineCoverage measure_line_coverage(const Workspace& workspace) {
  const TemporaryFolder scratch;
  const std::string counts = scratch.path() / "counts.profraw";
  const std::string profile = scratch.path() / "counts.profdata";
  const fs::path program = workspace.build.coverage_program();

  // libFuzzer writes only to the first corpus folder, so that is a scratch one. It reads the second
  // recursively, and so replays every lane's inputs.
  const Command replay{
      .program = program,
      .arguments = {"-runs=0", fmt::format("-max_len={}", max_input_bytes),
                    fmt::format("-artifact_prefix={}/", scratch.path().string()), "-timeout=0",
                    "-verbosity=0", created(scratch.path() / "corpus"),
                    absolute(workspace.folder.corpora())},
      .environment = {"LLVM_PROFILE_FILE=" + counts},
      .memory_limit_bytes = workspace.supervision.memory_limit_bytes};
  const Command merge{MIDDEN_LLVM_PROFDATA, {"merge", "-o", profile, counts}};
  const Command export_lcov{MIDDEN_LLVM_COV,
                            {"export", "--format=lcov", "--skip-functions", "--num-threads=1",
                             "--instr-profile=" + profile, program}};
  run_for_coverage(replay, workspace);
  run_for_coverage(merge, workspace);
  const std::string lcov = run_for_coverage(export_lcov, workspace);

  const LineCoverage coverage{workspace.build.record_source(workspace.folder), parse_lcov(lcov)};
  store_json(workspace.folder.line_coverage(), coverage);
  return coverage;
}

}  // namespace midden::fuzz
