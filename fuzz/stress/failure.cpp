#include "fuzz/stress/failure.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "repro/launch/diagnosis.h"
#include "support/lines.h"

namespace midden::stress {
namespace {

constexpr std::size_t shown_line_bytes = 200;

// Requires a report of Midden's.
std::string headline_of(std::string_view report) {
  return std::string(text_before(report.substr(report_marker.size()), {"\n", " at 0x", " ("}));
}

// Returns " in Node" or " in a Persistent". The mutator's name is left out, because threads with
// different names may share one bug.
std::string holder_of(std::string_view report) {
  const std::optional<std::string_view> place = text_after(report, "\n  in ");
  if (!place) return "";
  return fmt::format(" in {}", text_before(*place, {"\n", " (", ",", " at 0x", " of mutator"}));
}

std::string first_difference(std::string_view plain, std::string_view stressed) {
  const std::vector<std::string_view> wanted = split_lines(plain);
  const std::vector<std::string_view> found = split_lines(stressed);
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

Failure timeout_of(const Subject& subject, const Trial& trial) {
  const char* const who =
      trial.cutoff == Cutoff::orphan_at_time_limit ? "a process that it left behind" : "it";
  return {Symptom::timeout, "timeout",
          fmt::format("{} made no progress in {} s of running time\n", who,
                      subject.time_limit.count())};
}

std::optional<Failure> compare_status(ExitStatus plain, ExitStatus found, std::string_view whose,
                                      const Trial& trial) {
  if (found.signal == plain.signal && found.code == plain.code) return std::nullopt;
  return Failure{
      found.signal != 0 ? Symptom::crash : Symptom::status,
      fmt::format("{}{}", describe(found), whose),
      fmt::format("a plain run ends with {}\n{}", describe(plain), trial.errors.last_words())};
}

}  // namespace

std::string Failure::signature() const {
  return culprits.empty() ? headline
                          : fmt::format("{} in {}", headline, fmt::join(culprits, " < "));
}

bool Failure::is_same_bug_as(const Failure& other) const {
  const auto [rest, other_rest] = std::ranges::mismatch(culprits, other.culprits);
  return headline == other.headline &&
         (rest == culprits.end() || other_rest == other.culprits.end());
}

std::optional<Failure> reported_failure(const Trial& trial) {
  const std::string& report = trial.errors.instrument_report();
  if (report.starts_with(stale_headline)) {
    return Failure{Symptom::stale_access, headline_of(report), report, culprits_in(report)};
  }
  if (!report.empty())
    return Failure{Symptom::verify, headline_of(report) + holder_of(report), report};

  const std::string& crash = trial.errors.crash_report();
  if (crash.empty()) return std::nullopt;
  if (crash.starts_with(report_marker)) return Failure{Symptom::crash, headline_of(crash), crash};
  return Failure{Symptom::crash, repro::diagnose_crash(crash, {}).invariant, crash,
                 culprits_in(crash)};
}

std::optional<Failure> compare(const Subject& subject, const Baseline& baseline,
                               const Trial& trial) {
  const Trial& plain = baseline.plain;
  if (std::optional<Failure> failure = reported_failure(trial)) return failure;
  if (trial.cutoff != Cutoff::none) return timeout_of(subject, trial);
  if (auto failure = compare_status(plain.status, trial.status, "", trial)) return failure;
  if (auto failure = compare_status(plain.orphan_status, trial.orphan_status,
                                    " of a process that it left behind", trial)) {
    return failure;
  }
  // A child may have crashed without changing any exit status, if its parent ignores its death.
  for (const int signal : trial.errors.signals()) {
    if (baseline.signals.contains(signal)) continue;
    return Failure{Symptom::crash, describe({.signal = signal}) + " in one of its processes",
                   trial.errors.last_words()};
  }
  if (subject.comparison == Comparison::status || trial.output.value() == plain.output.value()) {
    return std::nullopt;
  }
  return Failure{Symptom::output, "different output",
                 first_difference(plain.output_head, trial.output_head)};
}

std::string describe(ExitStatus status) {
  if (status.signal == 0) return fmt::format("exit status {}", status.code);
  return fmt::format("signal {} ({})", status.signal, strsignal(status.signal));
}

}  // namespace midden::stress
