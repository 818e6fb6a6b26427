#include "fuzz/campaign/worker.h"

#include <fmt/core.h>

#include "fuzz/generator/budget.h"
#include "repro/launch/launcher.h"

namespace midden::fuzz {
namespace {

// The replay of a finding gives the full report, so a worker spends nothing on its own. The
// quarantine still holds all that one scenario frees, and now fits the cache.
constexpr std::string_view asan_options =
    "malloc_context_size=2:quarantine_size_mb=8:symbolize=0:"
    "stack_trace_format='    #%n (%m+%o)'";

}  // namespace

Worker::Worker(const Assignment& assignment, const Plan& plan, const Folder& folder,
               std::size_t number)
    : assignment_(assignment),
      program_(plan.libexec_dir / fmt::format("fuzz-{}", name_of(assignment.target))),
      tally_path_(folder.work() / fmt::format("{}.tally", number)),
      artefact_path_(folder.work() / fmt::format("{}.scn", number)),
      tally_(fresh_tally()),
      process_(command(folder)) {}

bool Worker::has_ended() {
  if (!status_) status_ = process_.wait_for({});
  return status_.has_value();
}

std::optional<Death> Worker::death() {
  if (!status_ || status_->succeeded()) return std::nullopt;
  Death death{.target = assignment_.target,
              .program = program_,
              .status = *status_,
              .log = process_.take_errors(),
              .input = read_if_present(artefact_path_)};
  std::filesystem::remove(artefact_path_);
  return death;
}

SharedTally Worker::fresh_tally() const {
  SharedTally tally(tally_path_);
  tally.write({});
  tally.set_scenario_limit(assignment_.scenarios);
  return tally;
}

repro::Command Worker::command(const Folder& folder) const {
  return {
      .program = program_,
      .arguments = {fmt::format("-seed={}", assignment_.seed),
                    fmt::format("-max_len={}", max_input_bytes),
                    fmt::format("-timeout={}", hang_limit.count()),
                    "-exact_artifact_path=" + artefact_path_.string(), "-verbosity=0",
                    "-print_funcs=0",
                    // Absolute, or a folder whose name starts with a dash would pass for a flag.
                    absolute(folder.corpus(assignment_.target)).string()},
      .environment = {fmt::format("{}={}", tally_variable, tally_path_.string()),
                      repro::sanitizer_options("ASAN_OPTIONS", asan_options)},
  };
}

}  // namespace midden::fuzz
