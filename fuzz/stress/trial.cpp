#include "fuzz/stress/trial.h"

#include <fmt/format.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <set>
#include <system_error>

#include "fuzz/stress/reaper.h"
#include "support/lines.h"
#include "support/machine_trouble.h"
#include "support/signal_guard.h"

namespace midden::stress {
namespace {

using std::chrono::milliseconds;

constexpr std::size_t head_bytes = std::size_t{1} << 20U;
constexpr int patient_time_limits = 10;

// Is given the running time, often.
using CutoffTest = std::function<Cutoff(milliseconds)>;

CutoffTest at_time_limit(const Subject& subject) {
  return [&](milliseconds now) {
    return now < subject.time_limit ? Cutoff::none : Cutoff::time_limit;
  };
}

ExitStatus status_of(int wait_status) {
  if (!WIFSIGNALED(wait_status)) return {.code = WEXITSTATUS(wait_status)};
  const int signal = WTERMSIG(wait_status);
  return {.signal = signal, .from_outside = std::ranges::count(crash_signals, signal) == 0};
}

// A shell that runs the program turns its signal into a status of 128 and more.
ExitStatus behind_shell(ExitStatus status) {
  constexpr int shell_offset = 128;
  constexpr std::array sent_from_outside{SIGHUP, SIGINT, SIGKILL, SIGTERM, SIGXCPU, SIGXFSZ};
  const int signal = status.code - shell_offset;
  if (std::ranges::count(sent_from_outside, signal) == 0) return status;
  return {.signal = signal, .from_outside = true};
}

// Gives the reaper's own status.
ExitStatus watch(Process& process, const CutoffTest& cutoff_at, Trial& trial) {
  std::optional<ExitStatus> status;
  while (!status) {
    status = process.wait_for_news(std::chrono::seconds(1));
    const std::string output = process.take_output();
    for (const char byte : output) trial.output.add(static_cast<unsigned char>(byte));
    trial.output_head.append(output, 0, head_bytes - trial.output_head.size());
    trial.errors.add(process.take_errors());
    if (status || trial.cutoff != Cutoff::none) continue;
    trial.running_time = process.running_time();
    trial.cutoff = cutoff_at(trial.running_time);
    if (trial.cutoff != Cutoff::none) process.abort();
  }
  trial.errors.finish();
  return *status;
}

Trial run_once(Command command, const CutoffTest& cutoff_at) {
  const std::filesystem::path program = command.program;
  const MemoryFile ending_file;
  Process process(under_reaper(std::move(command), ending_file));
  Trial trial;
  const ExitStatus reaper_status = watch(process, cutoff_at, trial);
  const std::optional<Ending> ending = take_ending(ending_file);
  if (!ending || (!reaper_status.succeeded() && trial.cutoff == Cutoff::none)) {
    throw error_of(program, failure_to_start(reaper_status, trial.errors.last_words()));
  }
  if (ending->start_error != 0) {
    throw std::system_error(ending->start_error, std::generic_category(),
                            "cannot start " + program.string());
  }
  trial.status = status_of(ending->program_status);
  trial.orphan_status = status_of(ending->orphan_status);
  trial.read_input = ending->read_input;
  if (trial.cutoff == Cutoff::time_limit && ending->program_ended) {
    trial.cutoff = Cutoff::orphan_at_time_limit;
  }
  // A report that came before the signal still counts.
  if (trial.errors.instrument_report().empty() && trial.errors.crash_report().empty()) {
    if (const auto trouble = trouble_behind(behind_shell(trial.status), "")) {
      throw error_of(program, *trouble);
    }
  }
  return trial;
}

Command command_for(const Subject& subject, const Recipe& recipe,
                    const MemoryFile* trace = nullptr) {
  Command command = subject.command;
  command.environment = recipe.variables();
  if (trace != nullptr) command.environment.push_back("MIDDEN_TRACE=" + trace->path());
  return command;
}

// Zero unless the line is that of a forced collection.
std::uint64_t zeal_point_in(std::string_view trace_line) {
  const auto cycle = nlohmann::json::parse(trace_line, nullptr, /*allow_exceptions=*/false);
  return cycle.is_object() ? cycle.value("zeal_point", std::uint64_t{0}) : 0;
}

class ProgressWatch {
 public:
  ProgressWatch(const Subject& subject, std::uint64_t plain_points)
      : time_limit_(subject.time_limit),
        last_point_(plain_points != 0 ? 2 * plain_points : UINT64_MAX) {}

  const MemoryFile& trace() const { return trace_; }

  Cutoff cutoff_at(milliseconds now) {
    // A sample will do, and a run can write lines faster than they are parsed.
    constexpr std::size_t sample_bytes = 4096;
    const std::string news = trace_.take(sample_bytes);
    const auto is_progress = [this](std::string_view line) {
      const std::uint64_t point = zeal_point_in(line);
      return point != 0 && point <= last_point_;
    };
    if (std::ranges::any_of(split_lines(news), is_progress)) progressed_at_ = now;
    if (now >= progressed_at_ + time_limit_) return Cutoff::time_limit;
    return now < patient_time_limits * time_limit_ ? Cutoff::none : Cutoff::still_progressing;
  }

 private:
  MemoryFile trace_;
  milliseconds time_limit_;
  std::uint64_t last_point_;
  milliseconds progressed_at_{};
};

}  // namespace

std::vector<std::string> Recipe::variables() const {
  std::vector<std::string> assignments;
  if (!zeal.empty()) assignments.push_back("MIDDEN_ZEAL=" + zeal);
  if (!points.empty())
    assignments.push_back(fmt::format("MIDDEN_ZEAL_AT={}", fmt::join(points, ",")));
  if (stall.count() != 0)
    assignments.push_back(fmt::format("MIDDEN_ZEAL_STALL_NS={}", stall.count()));
  if (seed) assignments.push_back(fmt::format("MIDDEN_SEED={}", *seed));
  if (protect) assignments.emplace_back("MIDDEN_PROTECT_FROMSPACE=1");
  if (verify) assignments.emplace_back("MIDDEN_VERIFY=1");
  return assignments;
}

Trial run_trial(const Subject& subject, const Recipe& recipe) {
  return retry_on_trouble(
      [&] { return run_once(command_for(subject, recipe), at_time_limit(subject)); });
}

std::pair<Trial, Points> run_traced_trial(const Subject& subject, const Recipe& recipe) {
  return retry_on_trouble([&] {
    const MemoryFile trace;
    Trial trial = run_once(command_for(subject, recipe, &trace), at_time_limit(subject));
    std::set<std::uint64_t> points{trial.errors.fatal_point()};
    const std::string cycles = trace.take();
    for (const std::string_view line : split_lines(cycles)) points.insert(zeal_point_in(line));
    points.erase(0);
    return std::pair{std::move(trial), Points(points.begin(), points.end())};
  });
}

Trial run_patient_trial(const Subject& subject, const Recipe& recipe, std::uint64_t plain_points) {
  return retry_on_trouble([&] {
    ProgressWatch progress(subject, plain_points);
    return run_once(command_for(subject, recipe, &progress.trace()),
                    [&](milliseconds now) { return progress.cutoff_at(now); });
  });
}

}  // namespace midden::stress
