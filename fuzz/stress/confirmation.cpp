#include "fuzz/stress/confirmation.h"

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <mutex>

#include "fuzz/stress/in_parallel.h"
#include "support/lines.h"
#include "support/machine_trouble.h"

namespace midden::stress {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t failures_needed = 10;
// A failure that depends on timing may need many replays. Give up once fewer than one in this many
// fail.
constexpr std::size_t replays_per_failure = 30;

Recipe control_for(const Suspect& suspect, const Subject& subject, const Baseline& baseline) {
  Recipe control = suspect.recipe;
  control.zeal = idle_zeal;
  if (suspect.failure.is_timeout() || baseline.points == 0) return control;
  // Running time is sampled and so falls a little short. Stall the control for longer to make up
  // for that.
  const std::chrono::nanoseconds wanted = suspect.running_time * 3 / 2 + 60ms;
  const std::chrono::nanoseconds spare = subject.time_limit - baseline.plain.running_time;
  const std::chrono::nanoseconds each =
      std::min(wanted, spare * 3 / 4) / static_cast<std::int64_t>(baseline.points);
  control.stall = std::clamp<std::chrono::nanoseconds>(each, 1ns, 1min);
  return control;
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
  const auto replay_with_control = [&](std::size_t /*index*/) {
    std::unique_lock lock(mutex);
    if (unforced || failures >= failures_needed || replays >= (failures + 1) * replays_per_failure)
      return;
    lock.unlock();
    std::optional<Failure> difference = difference_in(control);
    const bool failed =
        !difference && (suspect.failure.is_timeout() || difference_in(suspect.recipe));
    lock.lock();
    if (difference) unforced = std::move(difference);
    ++replays;
    if (failed) ++failures;
  };
  in_parallel(failures_needed * replays_per_failure, std::min(jobs, failures_needed),
              replay_with_control);

  if (unforced) return describe_unforced(*unforced, control);
  if (failures >= failures_needed) return std::nullopt;
  return fmt::format(
      "a run with {} differed, but only {} of {} replays did, so chance or a signal from outside "
      "may be the cause: {}: {}",
      fmt::join(suspect.recipe.variables(), " "), failures, replays, suspect.failure.signature(),
      without_final_newlines(suspect.failure.report));
}

std::string describe_unforced(const Failure& difference, const Recipe& recipe) {
  const bool instruments_may_not_fit =
      recipe.protect && difference.symptom != Symptom::output && has_limit(RLIMIT_AS);
  return fmt::format(
      "two runs differ with no collection forced{}: {}: {}{}",
      difference.symptom == Symptom::output ? " (--status-only ignores the output)" : "",
      difference.signature(), without_final_newlines(difference.report),
      instruments_may_not_fit ? "\nIf `ulimit -v` leaves protection no room, try --no-protect."
                              : "");
}

}  // namespace midden::stress
