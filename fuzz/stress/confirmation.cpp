#include "fuzz/stress/confirmation.h"

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <mutex>

#include "fuzz/stress/in_parallel.h"

namespace midden::stress {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t failures_needed = 10;
// A failure that depends on timing may need many replays. The search ends once they fail at under
// one in `replays_per_failure`.
constexpr std::size_t replays_per_failure = 30;

Recipe control_for(const Suspect& suspect, const Subject& subject, const Baseline& baseline) {
  Recipe control = suspect.recipe;
  control.zeal = idle_zeal;
  if (suspect.failure.symptom == Symptom::timeout || baseline.points == 0) return control;
  // Running time is sampled, and falls a little short.
  const std::chrono::nanoseconds wanted = suspect.running_time * 3 / 2 + 60ms;
  const std::chrono::nanoseconds spare = subject.time_limit - baseline.plain.running_time;
  const std::chrono::nanoseconds each =
      std::min(wanted, spare * 3 / 4) / static_cast<std::int64_t>(baseline.points);
  control.stall = std::clamp<std::chrono::nanoseconds>(each, 1ns, 1min);
  return control;
}

bool has_address_limit() {
  rlimit limit{};
  return getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

std::string_view without_last_newline(std::string_view text) {
  return text.substr(0, text.find_last_not_of('\n') + 1);
}

}  // namespace

std::optional<std::string> doubt_about(const Suspect& suspect, const Subject& subject,
                                       const Baseline& baseline, std::size_t jobs) {
  const Recipe control = control_for(suspect, subject, baseline);
  const auto difference_in = [&](const Recipe& recipe) {
    return compare(subject, baseline, run_trial(subject, recipe));
  };
  std::mutex mutex;
  std::optional<Failure> unforced;
  std::size_t replays = 0;
  std::size_t failures = 0;
  const auto is_settled = [&] {
    const std::lock_guard lock(mutex);
    return unforced || failures >= failures_needed ||
           replays >= (failures + 1) * replays_per_failure;
  };
  in_parallel(failures_needed * replays_per_failure, std::min(jobs, failures_needed),
              [&](std::size_t /*index*/) {
                if (is_settled()) return;
                std::optional<Failure> difference = difference_in(control);
                const bool failed = !difference && (suspect.failure.symptom == Symptom::timeout ||
                                                    difference_in(suspect.recipe));
                const std::lock_guard lock(mutex);
                if (difference) unforced = std::move(difference);
                ++replays;
                if (failed) ++failures;
              });

  if (unforced) return describe_unforced(*unforced, control);
  if (failures >= failures_needed) return std::nullopt;
  return fmt::format(
      "a run with {} differed, but only {} of {} replays did, so chance or a signal from outside "
      "may be the cause: {}: {}",
      fmt::join(suspect.recipe.variables(), " "), failures, replays, suspect.failure.signature(),
      without_last_newline(suspect.failure.report));
}

std::string describe_unforced(const Failure& difference, const Recipe& recipe) {
  const bool instruments_may_not_fit =
      recipe.protect && difference.symptom != Symptom::output && has_address_limit();
  return fmt::format(
      "two runs differ with no collection forced{}: {}: {}{}",
      difference.symptom == Symptom::output ? " (--status-only ignores the output)" : "",
      difference.signature(), without_last_newline(difference.report),
      instruments_may_not_fit ? "\nIf `ulimit -v` leaves protection no room, try --no-protect."
                              : "");
}

}  // namespace midden::stress
