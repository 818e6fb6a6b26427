#include "fuzz/stress/failure.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "fuzz/stress/reports.h"
#include "repro/launch/lines.h"
#include "repro/launch/stack_trace.h"

namespace midden::stress {
namespace {

constexpr std::size_t shown_log_lines = 12;
constexpr std::size_t shown_line_bytes = 200;

// Without the addresses and numbers that differ from seed to seed.
std::string headline_of(Lines report) {
  const std::string_view line = report.front().substr(report_marker.size());
  return std::string(line.substr(0, std::min(line.find(" at 0x"), line.find(" ("))));
}

std::string faulting_function_of(Lines report) {
  const std::vector<repro::StackTrace> traces = repro::find_stack_traces(report);
  if (traces.empty()) return "";
  const std::vector<repro::Frame>& frames = traces.front().frames;
  const auto frame = std::ranges::find_if_not(frames, &repro::Frame::is_in_collector);
  return frame != frames.end() && !frame->function.empty() ? " in " + frame->function : "";
}

// "in Node", or "in a Persistent".
std::string holder_of(Lines report) {
  if (report.size() < 2) return "";
  const std::string_view place = repro::trim(report[1]);
  return " " + std::string(place.substr(0, std::min(place.find(" ("), place.find(','))));
}

std::string first_difference(std::string_view plain, std::string_view stressed) {
  const std::vector<std::string_view> wanted = repro::split_lines(plain);
  const std::vector<std::string_view> found = repro::split_lines(stressed);
  const auto [expected, actual] = std::ranges::mismatch(wanted, found);
  if (expected == wanted.end() && actual == found.end()) {
    return "the outputs differ in their last newline, or after their first MiB\n";
  }
  const auto shown = [](auto line, const auto& lines) {
    return line != lines.end() ? fmt::format("{:?}", line->substr(0, shown_line_bytes)) : "nothing";
  };
  return fmt::format("line {} of the output should be {}, and is {}\n",
                     expected - wanted.begin() + 1, shown(expected, wanted), shown(actual, found));
}

// The end of stderr, up to any summary.
std::string last_words(Lines lines) {
  const Lines own(lines.begin(), std::ranges::find(lines, summary_headline));
  return joined(own.last(std::min(own.size(), shown_log_lines)));
}

}  // namespace

std::optional<Failure> compare(const Subject& subject, const Trial& plain, const Trial& trial) {
  const std::vector<std::string_view> lines = repro::split_lines(trial.errors);
  if (const Lines report = report_starting(lines, "midden: stale "); !report.empty()) {
    return Failure{Symptom::stale_access, headline_of(report) + faulting_function_of(report),
                   joined(report)};
  }
  if (const Lines report = report_starting(lines, "midden: verify failed"); !report.empty()) {
    return Failure{Symptom::verify, headline_of(report) + holder_of(report), joined(report)};
  }
  if (trial.timed_out) {
    return Failure{Symptom::timeout, "timeout",
                   fmt::format("still running after {} s; if the instruments only made it slow, "
                               "try --no-verify, a bigger --zeal or a longer --time-limit\n",
                               subject.time_limit.count())};
  }
  if (trial.status.signal != plain.status.signal || trial.status.code != plain.status.code) {
    return Failure{
        trial.status.signal != 0 ? Symptom::crash : Symptom::status, describe(trial.status),
        fmt::format("a plain run ends with {}\n{}", describe(plain.status), last_words(lines))};
  }
  if (subject.comparison == Comparison::status || trial.output.value() == plain.output.value()) {
    return std::nullopt;
  }
  return Failure{Symptom::output, "different output",
                 first_difference(plain.output_head, trial.output_head)};
}

std::string describe(repro::ExitStatus status) {
  if (status.signal == 0) return fmt::format("exit status {}", status.code);
  return fmt::format("signal {} ({})", status.signal, strsignal(status.signal));
}

}  // namespace midden::stress
