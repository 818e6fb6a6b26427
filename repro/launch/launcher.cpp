#include "repro/launch/launcher.h"

#include <fmt/core.h>

#include <iterator>
#include <utility>

#include "repro/child/heartbeat.h"
#include "repro/launch/diagnosis.h"
#include "repro/launch/hang_judge.h"
#include "repro/report/outcome_json.h"
#include "repro/scenario/text.h"
#include "support/machine_trouble.h"
#include "support/sanitizer_options.h"

namespace midden::repro {
namespace {

std::vector<std::string> environment_for(const LaunchOptions& options) {
  // A runner names the lines of its switches with ASan's symboliser.
  const bool names_lines = options.trace || options.recording == Recording::timeline;
  const std::string_view frames = names_lines ? "symbolize=1" : raw_frames;
  const std::string_view leaks = options.leak_check == LeakCheck::off ? ":detect_leaks=0" : "";
  return sanitizer_environment(fmt::format("{}{}", frames, leaks), raw_frames);
}

// A runner's stdout: a line of JSON for each run, a line for each drawing and for each
// relocation event, heartbeats, and the trace.
class RunnerOutput {
 public:
  RunnerOutput(const LaunchOptions& options, HangJudge& judge) : options_(options), judge_(judge) {}

  void add(std::string_view text) {
    pending_ += text;
    std::string_view rest = pending_;
    while (const std::size_t length = rest.find('\n') + 1) {
      take_line(rest.substr(0, length));
      rest.remove_prefix(length);
    }
    pending_.erase(0, pending_.size() - rest.size());
  }

  bool has_started() const { return has_started_; }
  std::vector<Outcome>& clean() { return clean_; }
  const std::optional<Outcome>& outcome() const { return outcome_; }
  // Unlike a dying runner's last words, it has a signature.
  std::optional<Finding> oracle_finding() const {
    if (!outcome_ || !outcome_->finding || outcome_->finding->signature.empty())
      return std::nullopt;
    return outcome_->finding;
  }
  const std::string& heap_graph() const { return heap_graph_; }
  const std::vector<ScheduleLine>& recorded() const { return recorded_; }

 private:
  void take_line(std::string_view line) {
    if (line == heartbeat_line) {
      has_started_ = true;
      judge_.note_progress();
    } else if (line.starts_with('{')) {
      outcome_ = parse_outcome(line);
      if (outcome_ && !outcome_->finding) {
        clean_.push_back(*outcome_);
        judge_.note_end_of_run();
      }
    } else if (line.starts_with("digraph ")) {
      heap_graph_ = line;
    } else if (const std::optional<HeapEvent> event = parse_relocation_line(line)) {
      options_.relocations(*event);
    } else if (std::optional<ScheduleLine> record = parse_schedule_line(line)) {
      recorded_.push_back(std::move(*record));
    } else if (options_.trace) {
      options_.trace(line);
    }
  }

  const LaunchOptions& options_;
  HangJudge& judge_;
  bool has_started_ = false;
  std::vector<Outcome> clean_;
  std::string pending_;
  std::string heap_graph_;
  std::vector<ScheduleLine> recorded_;
  std::optional<Outcome> outcome_;
};

// A dying runner tells where it was, and its log tells why.
void record_death(Outcome& last_words, Finding cause) {
  if (last_words.finding) {
    cause.step = last_words.finding->step;
    cause.cycle = last_words.finding->cycle;
  }
  last_words.finding = std::move(cause);
}

std::optional<MachineTrouble> trouble_of_runner(const ProcessResult& result,
                                                const RunnerOutput& output) {
  if (!output.has_started()) return failure_to_start(result.status, result.errors);
  // What the oracle found stands, however the runner ended afterwards.
  if (const std::optional<Finding> finding = output.oracle_finding()) {
    return trouble_behind({}, finding->invariant);
  }
  if (result.status.succeeded() || result.timed_out) return std::nullopt;
  return trouble_behind_tool(result.status, result.errors);
}

}  // namespace

std::vector<std::string> environment_of(const Supervision& supervision) {
  std::vector<std::string> environment = supervision.environment;
  environment.push_back(fmt::format("{}={}", judge_variable, name_of(supervision.judged)));
  return environment;
}

Launcher::Launcher(std::filesystem::path libexec_dir, Supervision supervision)
    : libexec_dir_(std::move(libexec_dir)), supervision_(std::move(supervision)) {}

std::filesystem::path Launcher::runner_path(Flavour flavour) const {
  return libexec_dir_ / fmt::format("runner-{}", name_of(flavour));
}

Run Launcher::launch(const Scenario& scenario, const LaunchOptions& options) {
  return launch(print_scenario(scenario), options);
}

Run Launcher::launch(std::string_view text, const LaunchOptions& options) {
  std::vector<Outcome> clean;
  return serve(text, options, {}, clean);
}

Run Launcher::provoke(const ScenarioFile& file, const LaunchOptions& options) {
  constexpr unsigned tries_for_a_race = 20;
  const unsigned tries = repeats_exactly(file.scenario, options.flavour) ? 1 : tries_for_a_race;
  Run run;
  for (unsigned i = 0; i != tries && !run.outcome.finding; ++i) run = launch(file.text, options);
  return run;
}

Series Launcher::launch_series(const Scenario& scenario, std::uint64_t first_seed,
                               std::uint64_t count, const LaunchOptions& options) {
  const std::string text = print_scenario(scenario);
  Series series;
  while (series.clean.size() < count && !series.failure) {
    const std::size_t done = series.clean.size();
    Run last = serve(text, options,
                     {fmt::format("--first-seed={}", first_seed + done),
                      fmt::format("--schedules={}", count - done)},
                     series.clean);
    if (!last.outcome.finding) continue;
    // What ASan keeps of a process's earlier runs can use up a tight limit on memory.
    const bool is_tight = supervision_.memory_limit_bytes < default_memory_limit_bytes;
    const bool cut_short =
        is_tight && series.clean.size() > done && last.signature() == memory_signature;
    if (!cut_short) series.failure = std::move(last);
  }
  return series;
}

Run Launcher::serve(std::string_view text, const LaunchOptions& options,
                    std::vector<std::string> arguments, std::vector<Outcome>& clean) {
  if (options.trace) arguments.emplace_back("--trace");
  if (options.relocations) arguments.emplace_back("--relocations");
  if (options.recording == Recording::choices) arguments.emplace_back("--choices");
  if (options.recording == Recording::timeline) arguments.emplace_back("--timeline");
  if (options.drawn_cycle) arguments.push_back(fmt::format("--draw={}", *options.drawn_cycle));
  arguments.insert(arguments.end(), {"--json", "/dev/stdin"});
  Command command{.program = runner_path(options.flavour),
                  .arguments = std::move(arguments),
                  .environment = environment_for(options),
                  .input = std::string(text),
                  .memory_limit_bytes = supervision_.memory_limit_bytes};
  std::ranges::copy(environment_of(supervision_), std::back_inserter(command.environment));

  const auto attempt = [&] { return run_runner(command, options, clean); };
  // A listener cannot take back what it has heard of a first try.
  return options.trace || options.relocations ? attempt() : retry_on_trouble(attempt);
}

Run Launcher::run_runner(const Command& command, const LaunchOptions& options,
                         std::vector<Outcome>& clean) {
  HangJudge judge(command.input, options.time_limit);
  RunnerOutput output(options, judge);
  const ProcessResult result = run_process(
      command, [&](std::chrono::milliseconds time) { return judge.has_hung(time); },
      [&](std::string_view part) {
        output.add(part);
        supervision_.while_waiting();
      });
  if (const std::optional<MachineTrouble> trouble = trouble_of_runner(result, output)) {
    throw error_of(command.program, *trouble);
  }
  std::ranges::move(output.clean(), std::back_inserter(clean));

  Run run{.outcome = output.outcome().value_or(Outcome{}),
          .log = symbolizer_.symbolize(result.errors, command.program),
          .heap_graph = output.heap_graph(),
          .recorded = output.recorded()};
  run.outcome.judged = supervision_.judged;
  if (output.oracle_finding() || (result.status.succeeded() && output.outcome())) return run;
  record_death(run.outcome, result.timed_out ? diagnose_hang(run.log, judge.limit_passed())
                                             : diagnose_crash(run.log, result.status));
  return run;
}

}  // namespace midden::repro
