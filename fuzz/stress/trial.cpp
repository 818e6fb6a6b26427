#include "fuzz/stress/trial.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>
#include <span>
#include <system_error>

#include "repro/launch/lines.h"
#include "repro/launch/stack_trace.h"

namespace midden::stress {
namespace {

using Lines = std::span<const std::string_view>;

constexpr std::size_t head_bytes = std::size_t{1} << 20U;
constexpr std::size_t shown_log_lines = 12;
constexpr std::size_t shown_line_bytes = 200;

std::optional<std::uint64_t> number_after(std::string_view text, std::string_view marker) {
  const std::size_t at = text.find(marker);
  if (at == std::string_view::npos) return std::nullopt;
  return std::strtoull(std::string(text.substr(at + marker.size(), 20)).c_str(), nullptr, 10);
}

// The program may have left a line of its own unfinished.
std::string with_own_lines(std::string errors) {
  constexpr std::string_view marker = "midden: ";
  for (std::size_t at = errors.find(marker, 1); at != std::string::npos;
       at = errors.find(marker, at + marker.size())) {
    if (errors[at - 1] != '\n') errors.insert(at, "\n");
  }
  return errors;
}

Trial run_with(const Subject& subject, std::vector<std::string> variables) {
  repro::Command command = subject.command;
  command.environment = std::move(variables);
  Trial trial;
  repro::ProcessResult result =
      repro::run_process(command, subject.time_limit, [&](std::string_view part) {
        for (const char byte : part) trial.output.add(static_cast<unsigned char>(byte));
        trial.output_head += part.substr(0, head_bytes - trial.output_head.size());
      });
  trial.status = result.status;
  trial.timed_out = result.timed_out;
  trial.errors = with_own_lines(std::move(result.errors));
  return trial;
}

std::string joined(Lines lines) {
  return lines.empty() ? "" : fmt::format("{}\n", fmt::join(lines, "\n"));
}

// From its headline, for as long as the lines are indented.
Lines report_starting(Lines lines, std::string_view headline) {
  const auto first = std::ranges::find_if(
      lines, [&](std::string_view line) { return line.starts_with(headline); });
  if (first == lines.end()) return {};
  return {first, std::find_if(first + 1, lines.end(),
                              [](std::string_view line) { return !line.starts_with(' '); })};
}

// Without the addresses and numbers that differ from seed to seed.
std::string headline_of(Lines report) {
  const std::string_view line = report.front().substr(std::string_view("midden: ").size());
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
  const Lines own(lines.begin(), std::ranges::find(lines, "midden: summary"));
  return joined(own.last(std::min(own.size(), shown_log_lines)));
}

}  // namespace

std::vector<std::string> Recipe::variables() const {
  std::vector<std::string> assignments;
  if (!zeal.empty()) assignments.push_back("MIDDEN_ZEAL=" + zeal);
  if (!points.empty())
    assignments.push_back(fmt::format("MIDDEN_ZEAL_AT={}", fmt::join(points, ",")));
  if (seed) assignments.push_back(fmt::format("MIDDEN_SEED={}", *seed));
  if (protect) assignments.emplace_back("MIDDEN_PROTECT_FROMSPACE=1");
  if (verify) assignments.emplace_back("MIDDEN_VERIFY=1");
  return assignments;
}

std::optional<std::uint64_t> Trial::counter(std::string_view name) const {
  std::optional<std::uint64_t> total;
  const std::vector<std::string_view> lines = repro::split_lines(errors);
  for (Lines summary = report_starting(lines, "midden: summary"); !summary.empty();
       summary = report_starting({summary.end(), Lines(lines).end()}, "midden: summary")) {
    total =
        total.value_or(0) + number_after(joined(summary), fmt::format(" {}=", name)).value_or(0);
  }
  return total;
}

void unset_inherited_instruments() {
  for (const char* const name :
       {"MIDDEN_ZEAL", "MIDDEN_ZEAL_AT", "MIDDEN_SEED", "MIDDEN_PROTECT_FROMSPACE", "MIDDEN_VERIFY",
        "MIDDEN_REQUIRE", "MIDDEN_TRACE"}) {
    unsetenv(name);
  }
}

Trial run_trial(const Subject& subject, const Recipe& recipe) {
  return run_with(subject, recipe.variables());
}

std::pair<Trial, Points> run_traced_trial(const Subject& subject, const Recipe& recipe) {
  // A file that goes with this process, however that ends.
  const repro::Descriptor file(memfd_create("trace", MFD_CLOEXEC));
  if (!file.is_open())
    throw std::system_error(errno, std::generic_category(), "cannot make a trace");
  const std::string path = fmt::format("/proc/{}/fd/{}", getpid(), file.number());
  std::vector<std::string> variables = recipe.variables();
  variables.push_back("MIDDEN_TRACE=" + path);
  Trial trial = run_with(subject, std::move(variables));

  std::set<std::uint64_t> points{number_after(trial.errors, ", after zeal point ").value_or(0)};
  std::ifstream trace(path);
  for (std::string line; std::getline(trace, line);) {
    const nlohmann::json cycle = nlohmann::json::parse(line, nullptr, /*allow_exceptions=*/false);
    if (cycle.is_object()) points.insert(cycle.value("zeal_point", std::uint64_t{0}));
  }
  points.erase(0);
  return {std::move(trial), Points(points.begin(), points.end())};
}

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
