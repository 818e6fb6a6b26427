#include "fuzz/campaign/property_batch.h"

#include <algorithm>
#include <iterator>

#include "fuzz/folder/files.h"
#include "repro/launch/lines.h"
#include "repro/launch/machine_trouble.h"
#include "repro/launch/sanitizer_options.h"
#include "repro/report/report.h"

namespace midden::fuzz {
namespace {

constexpr std::chrono::minutes batch_time_limit{10};

repro::Verdict run_to_verdict(const repro::Command& command,
                              const repro::Supervision& supervision) {
  const repro::ProcessResult result = repro::run_process(
      command, batch_time_limit, [&](std::string_view /*output*/) { supervision.while_waiting(); });
  if (result.status.succeeded()) return repro::Verdict::pass;
  if (result.status.code == repro::exit_status_of(repro::Verdict::vacuous)) {
    return repro::Verdict::vacuous;
  }
  if (const auto trouble = repro::trouble_behind_tool(result.status, result.errors)) {
    throw repro::error_of(command.program, *trouble);
  }
  return repro::Verdict::fail;
}

}  // namespace

repro::Verdict run_batch(const PropertyBatch& batch, const Build& build,
                         const repro::Supervision& supervision) {
  const TemporaryFolder counterexamples;
  repro::Command command{.program = build.worker(Lane::properties),
                         .arguments = batch.arguments(),
                         .environment = repro::environment_of(supervision),
                         .memory_limit_bytes = supervision.memory_limit_bytes};
  command.arguments.push_back("--out=" + counterexamples.path().string());
  std::ranges::move(repro::sanitizer_environment("", ""), std::back_inserter(command.environment));
  return repro::retry_on_trouble([&] { return run_to_verdict(command, supervision); });
}

// GoogleTest prints it between a line of its own and the property's advice on how to replay.
std::vector<std::string> complaint_in(std::string_view log) {
  const std::vector<std::string_view> lines = repro::split_lines(log);
  const auto heading = std::ranges::find(lines, "Failed");
  std::vector<std::string> complaint;
  for (auto line = heading; line != lines.end() && !line->starts_with("seed "); ++line) {
    if (line != heading && !line->empty()) complaint.emplace_back(*line);
  }
  return complaint;
}

}  // namespace midden::fuzz
