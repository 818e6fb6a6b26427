#include "fuzz/campaign/line_coverage.h"

#include <fmt/core.h>

#include <cstdlib>

#include "fuzz/folder/records.h"
#include "fuzz/generator/budget.h"
#include "fuzz/report/text.h"
#include "support/lines.h"

namespace midden::fuzz {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::minutes coverage_time_limit{20};
constexpr std::size_t max_complaint_bytes = 2000;

// "gc/src/heap.cpp". Empty if the file is not the collector's.
std::string collector_file_in(std::string_view path) {
  for (const std::string_view folder : {"/gc/src/", "/gc/include/"}) {
    if (const std::size_t at = path.rfind(folder); at != std::string_view::npos) {
      return std::string(path.substr(at + 1));
    }
  }
  return {};
}

// Of LCOV's lines, `SF:PATH` starts a file, and `DA:LINE,COUNT` tells of one line in it.
std::map<std::string, FileCoverage> parse_lcov(std::string_view text) {
  std::map<std::string, FileCoverage> files;
  std::string name;
  for (const std::string_view line : split_lines(text)) {
    if (line.starts_with("SF:")) name = collector_file_in(line);
    if (name.empty() || !line.starts_with("DA:")) continue;
    ++files[name].lines;
    if (line.ends_with(",0")) {
      files[name].missed.insert(
          static_cast<std::uint32_t>(std::stoul(std::string(line.substr(3)))));
    }
  }
  return files;
}

std::string run_for_coverage(const Command& command, const Site& site) {
  if (!exists(command.program)) {
    throw CoverageError(fmt::format("no line coverage: {} is missing", command.program.string()));
  }
  std::string output;
  const ProcessResult result =
      run_process(command, coverage_time_limit, [&](std::string_view part) {
        output += part;
        site.supervision.while_waiting();
      });
  if (result.status.succeeded()) return output;
  throw CoverageError(fmt::format("no line coverage: {} failed\n{}", command.program.string(),
                                  abridged(result.errors, max_complaint_bytes)));
}

}  // namespace

LineCoverage measure_line_coverage(const Site& site) {
  const TemporaryFolder scratch;
  const std::string counts = scratch.path() / "counts.profraw";
  const std::string profile = scratch.path() / "counts.profdata";
  const fs::path program = site.build.coverage_program();

  // libFuzzer writes only to the first folder, and reads the second to any depth.
  run_for_coverage({.program = program,
                    .arguments = {"-runs=0", fmt::format("-max_len={}", max_input_bytes),
                                  fmt::format("-artifact_prefix={}/", scratch.path().string()),
                                  "-timeout=0", "-verbosity=0", created(scratch.path() / "corpus"),
                                  absolute(site.folder.corpora())},
                    .environment = {"LLVM_PROFILE_FILE=" + counts},
                    .memory_limit_bytes = site.supervision.memory_limit_bytes},
                   site);
  run_for_coverage({.program = MIDDEN_LLVM_PROFDATA, .arguments = {"merge", "-o", profile, counts}},
                   site);
  const std::string lcov =
      run_for_coverage({.program = MIDDEN_LLVM_COV,
                        .arguments = {"export", "--format=lcov", "--skip-functions",
                                      "--num-threads=1", "--instr-profile=" + profile, program}},
                       site);

  const LineCoverage coverage{site.build.record_source(site.folder), parse_lcov(lcov)};
  store_line_coverage(site.folder, coverage);
  return coverage;
}

}  // namespace midden::fuzz
