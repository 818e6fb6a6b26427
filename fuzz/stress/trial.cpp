#include "fuzz/stress/trial.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <set>

#include "fuzz/stress/reaper.h"
#include "support/lines.h"
#include "support/machine_trouble.h"

namespace midden::stress {
namespace {

using std::chrono::milliseconds;

constexpr std::size_t head_bytes = std::size_t{1} << 20U;
constexpr std::size_t trace_sample_bytes = 4096;
constexpr int patient_time_limits = 10;

// Is called often with the running time, and says whether to stop the run.
using CutoffTest = std::function<Cutoff(milliseconds)>;

CutoffTest at_time_limit(const Subject& subject) {
  return [&](milliseconds now) {
    return now < subject.time_limit ? Cutoff::none : Cutoff::time_limit;
  };
}

// If a shell runs the program, it reports a fatal signal as 128 plus the signal's number. This
// undoes that for the signals that usually come from outside.
ExitStatus behind_shell(ExitStatus status) {
  constexpr int shell_offset = 128;
  constexpr std::array sent_from_outside{SIGHUP, SIGINT, SIGKILL, SIGTERM, SIGXCPU, SIGXFSZ};
  const int signal = status.code - shell_offset;
  if (std::ranges::count(sent_from_outside, signal) == 0) return status;
  return {.signal = signal, .from_outside = true};
}

// Gathers the output into `trial` until the run ends. Returns the exit status of the reaper itself.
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
  if (ending->start_error != 0)
    throw_errno("cannot start " + program.string(), ending->start_error);
  trial.status = ending->program_status;
  trial.orphan_status = ending->orphan_status;
  trial.read_input = ending->read_input;
  if (trial.cutoff == Cutoff::time_limit && ending->program_ended) {
    trial.cutoff = Cutoff::orphan_at_time_limit;
  }
  // If the run printed a report before a signal from outside ended it, the report still counts.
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

// Returns zero unless the trace line describes a forced collection.
std::uint64_t zeal_point_in(std::string_view trace_line) {
  const auto cycle = nlohmann::json::parse(trace_line, nullptr, /*allow_exceptions=*/false);
  return cycle.is_object() ? cycle.value("zeal_point", std::uint64_t{0}) : 0;
}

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
  const auto shows_progress = [&](std::string_view trace_line) {
    const std::uint64_t point = zeal_point_in(trace_line);
    return point != 0 && (plain_points == 0 || point <= 2 * plain_points);
  };
  return retry_on_trouble([&] {
    const MemoryFile trace;
    milliseconds progressed_at{};
    return run_once(command_for(subject, recipe, &trace), [&](milliseconds now) {
      // A run can write lines faster than they can be parsed, so read only a sample.
      const std::string sample = trace.take(trace_sample_bytes);
      if (std::ranges::any_of(split_lines(sample), shows_progress)) progressed_at = now;
      if (now >= progressed_at + subject.time_limit) return Cutoff::time_limit;
      return now < patient_time_limits * subject.time_limit ? Cutoff::none
                                                            : Cutoff::still_progressing;
    });
  });
}

}  // namespace midden::stress
