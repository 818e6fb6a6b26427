#include "repro/launch/launcher.h"

#include <fmt/core.h>

#include <cstdlib>
#include <utility>

#include "repro/launch/diagnosis.h"
#include "repro/report/outcome_json.h"
#include "repro/report/report.h"
#include "repro/scenario/text.h"

namespace midden::repro {
namespace {

// The form of frame that Symbolizer reads.
constexpr std::string_view raw_frames = "symbolize=0:stack_trace_format='    #%n (%m+%o)'";

std::vector<std::string> environment_for(LeakCheck leak_check) {
  const std::string_view leaks = leak_check == LeakCheck::off ? ":detect_leaks=0" : "";
  return {sanitizer_options("ASAN_OPTIONS", fmt::format("{}{}", raw_frames, leaks)),
          sanitizer_options("TSAN_OPTIONS", raw_frames)};
}

// A runner's stdout: lines of trace, and one line of JSON.
class RunnerOutput {
 public:
  explicit RunnerOutput(const OutputSink& trace) : trace_(trace) {}

  void add(std::string_view text) {
    pending_ += text;
    std::string_view rest = pending_;
    while (const std::size_t length = rest.find('\n') + 1) {
      take_line(rest.substr(0, length));
      rest.remove_prefix(length);
    }
    pending_.erase(0, pending_.size() - rest.size());
  }

  const std::optional<Outcome>& outcome() const { return outcome_; }

 private:
  void take_line(std::string_view line) {
    if (line.starts_with('{')) {
      outcome_ = parse_outcome(line);
    } else if (trace_) {
      trace_(line);
    }
  }

  const OutputSink& trace_;
  std::string pending_;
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

}  // namespace

std::filesystem::path default_libexec_dir() {
  const std::filesystem::path tool = std::filesystem::read_symlink("/proc/self/exe");
  return tool.parent_path().parent_path() / "libexec" / "midden";
}

std::string sanitizer_options(const char* variable, std::string_view options) {
  const char* const inherited = std::getenv(variable);
  return fmt::format("{}={}:{}", variable, inherited == nullptr ? "" : inherited, options);
}

Launcher::Launcher(std::filesystem::path libexec_dir) : libexec_dir_(std::move(libexec_dir)) {}

std::filesystem::path Launcher::runner_path(Flavour flavour) const {
  return libexec_dir_ / fmt::format("runner-{}", name_of(flavour));
}

Run Launcher::launch(const Scenario& scenario, const LaunchOptions& options) {
  return launch(print_scenario(scenario), options);
}

Run Launcher::launch(std::string_view text, const LaunchOptions& options) {
  Command command{.program = runner_path(options.flavour),
                  .arguments = {"--json", "/dev/stdin"},
                  .environment = environment_for(options.leak_check),
                  .input = std::string(text)};
  if (options.trace) command.arguments.emplace_back("--trace");

  RunnerOutput output(options.trace);
  const ProcessResult result =
      run_process(command, options.time_limit, [&](std::string_view part) { output.add(part); });

  Run run{.outcome = output.outcome().value_or(Outcome{}),
          .log = symbolizer_.symbolize(result.errors, command.program)};
  if (result.status.succeeded() && output.outcome()) return run;
  if (result.status.code == exit_bad_input) {
    throw std::runtime_error(fmt::format("{} did not run: {}", command.program.string(), run.log));
  }
  record_death(run.outcome, result.timed_out ? diagnose_hang(run.log, options.time_limit)
                                             : diagnose_crash(run.log, result.status));
  return run;
}

}  // namespace midden::repro
