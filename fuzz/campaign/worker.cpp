#include "fuzz/campaign/worker.h"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <iterator>
#include <utility>

#include "fuzz/generator/budget.h"
#include "fuzz/worker/harness.h"
#include "repro/report/report.h"
#include "support/sanitizer_options.h"

namespace midden::fuzz {
namespace {

// The replay of a finding gives the full report, so a worker spends nothing on its own. The
// quarantine still holds all that one scenario frees, and now fits the cache.
constexpr std::string_view lean_asan_options = "malloc_context_size=2:quarantine_size_mb=8";

// One case of a property may run several scenarios.
constexpr int patience_with_properties = 3;

constexpr std::uint32_t max_shuffle_seed = 99'999;  // GoogleTest's

}  // namespace

Worker::Worker(const Assignment& assignment, const Site& site)
    : assignment_(assignment),
      remains_(created(remains_of(assignment, site.folder))),
      refuge_(site.folder.evicted(assignment.lane)),
      memory_limit_bytes_(site.supervision.memory_limit_bytes),
      scratch_(site.folder.work() / remains_.filename()),
      tally_(tally_path()) {
  if (assignment.lane != Lane::properties) {
    const std::filesystem::path kept = site.folder.corpus(assignment.lane);
    // Any lane reads a corpus that it is given, as its canary is.
    const bool is_kept = info_of(assignment.lane).keeps_corpus || exists(kept);
    corpus_.emplace(is_kept ? kept : scratch_.path() / "corpus", scratch_.path() / "features");
  }
  tally_.set_scenario_limit(assignment.scenarios);
  process_.emplace(command(site));
}

Worker::~Worker() {
  process_.reset();
  std::error_code holds_an_input;
  remove(remains_, holds_an_input);
}

void Worker::watch() {
  if (status_ || !process_) return;
  status_ = process_->wait_for({});
  if (!status_) {
    stop_if_hung();
    return;
  }
  // One batch in which a property's subject was rare is no failure. It only adds no property held.
  const bool was_vacuous =
      assignment_.lane == Lane::properties && status_->code == exit_status_of(Verdict::vacuous);
  if (status_->succeeded() || was_vacuous) return;
  record_death(*status_, process_->take_output() + process_->take_errors());
}

// A worker adds to its tally, and so renews the CPU time there, before and after each scenario.
void Worker::stop_if_hung() {
  if (!process_ || process_->was_aborted()) return;
  const std::chrono::milliseconds now = process_->running_time();
  const std::uint64_t cpu_ns = tally().cpu_ns;
  if (std::exchange(last_cpu_ns_, cpu_ns) != cpu_ns) last_progress_ = now;
  const int patience = assignment_.lane == Lane::properties ? patience_with_properties : 1;
  if (now - last_progress_ < patience * hang_limit(assignment_.lane)) return;
  hung_ = true;
  process_->abort();
}

std::optional<MachineTrouble> Worker::trouble_behind(ExitStatus status,
                                                     std::string_view log) const {
  if (tally().scenarios == 0) return failure_to_start(status, log);
  if (hung_) return std::nullopt;
  std::optional<MachineTrouble> trouble = trouble_behind_tool(status, log);
  // A signal that came while the worker was reporting a failure does not undo the failure.
  const bool had_failed =
      log.find(signature_prefix) != std::string_view::npos || input_in(remains_);
  return trouble && trouble->is_signal && had_failed ? std::nullopt : trouble;
}

// At once, since the campaign may be busy for minutes, and be killed before it concludes this.
void Worker::record_death(ExitStatus status, const std::string& log) {
  const std::optional<MachineTrouble> trouble = trouble_behind(status, log);
  if (trouble) remove_all(remains_);
  Death death = read_remains(remains_);
  death.status = status;
  death.log = log;
  death.hung = hung_;
  death.trouble = trouble;
  death.memory_limit_bytes = memory_limit_bytes_;
  // libFuzzer saves nothing after SIGKILL, or when a sanitiser crashes in the middle of its report.
  if (std::string input = tally_.read_input(); !input.empty() && !death.input) {
    if (!trouble) write_atomically(input_path(), input);
    death.input = std::move(input);
  }
  if (!trouble) store_remains(death);
  death_ = std::move(death);
}

std::optional<Death> Worker::conclude() {
  if (!status_) return std::nullopt;
  if (corpus_ && assignment_.guidance == Guidance::coverage) corpus_->prune(tally());
  if (corpus_ && death_ && death_->input && !death_->trouble)
    corpus_->evict(*death_->input, refuge_);
  return death_;
}

Command Worker::command(const Site& site) const {
  Command command{
      .program = site.build.worker(assignment_.lane),
      .arguments = corpus_ ? libfuzzer_arguments() : property_arguments(),
      .environment = repro::environment_of(site.supervision),
      .memory_limit_bytes = site.supervision.memory_limit_bytes,
  };
  command.environment.push_back(fmt::format("{}={}", repro::tally_variable, tally_path().string()));
  std::ranges::move(
      sanitizer_environment(fmt::format("{}:{}", lean_asan_options, raw_frames), raw_frames),
      std::back_inserter(command.environment));
  return command;
}

std::vector<std::string> Worker::libfuzzer_arguments() const {
  std::vector<std::string> arguments = corpus_ ? corpus_->arguments() : std::vector<std::string>{};
  arguments.insert(
      arguments.end(),
      {fmt::format("-seed={}", assignment_.seed), fmt::format("-max_len={}", max_input_bytes),
       // libFuzzer goes by the time of day, and would save an input that a freeze had delayed.
       "-timeout=0", fmt::format("-report_slow_units={}", INT_MAX),
       // It would turn these signals into exit statuses.
       "-handle_int=0", "-handle_term=0", "-handle_usr1=0", "-handle_usr2=0", "-handle_xfsz=0",
       "-exact_artifact_path=" + input_path().string(),
       "-rss_limit_mb=0",  // the command has its own
       // Weighing inputs by their rare features takes half of a young campaign's time.
       "-entropic=0", "-verbosity=0", "-print_funcs=0"});
  if (assignment_.guidance == Guidance::none) arguments.emplace_back(unguided_flag);
  return arguments;
}

// Shuffled, so that short shifts do not all go to the first few properties.
std::vector<std::string> Worker::property_arguments() const {
  std::vector<std::string> arguments =
      PropertyBatch{"*", assignment_.seed, cases_per_batch}.arguments();
  arguments.insert(
      arguments.end(),
      {"--out=" + remains_.string(), "--gtest_fail_fast", "--gtest_shuffle",
       fmt::format("--gtest_random_seed={}", 1 + assignment_.seed % max_shuffle_seed)});
  return arguments;
}

}  // namespace midden::fuzz
