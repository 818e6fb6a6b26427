#include "fuzz/stress/stress.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <future>
#include <map>
#include <mutex>
#include <stdexcept>

#include "fuzz/stress/narrowing.h"
#include "repro/report/progress.h"
#include "repro/report/report.h"

namespace midden::stress {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::uint64_t forced_per_run = 1000;
constexpr std::uint64_t fewest_forced_per_run = 4;
// Zeal counts points with this, and never falls due.
constexpr std::string_view idle_zeal = "1000000000000000000";
constexpr std::size_t replay_count = 10;
// A failure that depends on timing gets this many chances to show itself.
constexpr std::size_t patient_attempts = 5;
constexpr std::chrono::minutes narrowing_limit{3};

// Calls `work` with each number below `count`.
void in_parallel(std::size_t count, std::size_t jobs,
                 const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> workers;
  while (workers.size() != std::min(jobs, count)) {
    workers.push_back(std::async(std::launch::async, [&] {
      for (std::size_t index = next++; index < count; index = next++) work(index);
    }));
  }
  for (std::future<void>& worker : workers) worker.get();
}

class Stress {
 public:
  explicit Stress(const Plan& plan) : plan_(plan), subject_(plan.subject) {}

  Result run() {
    calibrate();
    in_parallel(plan_.seeds, plan_.jobs,
                [this](std::size_t index) { run_seed(plan_.first_seed + index); });
    group_failures();
    for (Finding& finding : result_.findings) {
      // Each run of a timeout would take the whole limit.
      if (finding.failure.symptom == Symptom::timeout) continue;
      narrow_down(finding);
      count_replays(finding);
    }
    return std::move(result_);
  }

 private:
  // A second run forces nothing either. It counts the points, and shows whether output repeats.
  void calibrate() {
    progress_.show("running it plain");
    plain_ = run_trial(subject_, {});
    if (plain_.timed_out) throw std::runtime_error("a plain run takes longer than --time-limit");
    if (plain_.status.signal != 0) {
      throw std::runtime_error("even a plain run ends with " + describe(plain_.status));
    }
    const Trial counting = run_trial(subject_, {.zeal = std::string(idle_zeal)});
    if (const std::optional<Failure> difference = compare(subject_, plain_, counting)) {
      throw std::runtime_error(fmt::format(
          "two runs differ with no collection forced{}: {}: {}",
          difference->symptom == Symptom::output ? " (--status-only ignores the output)" : "",
          difference->signature, difference->report.substr(0, difference->report.find('\n'))));
    }
    points_ = counting.counter("polls").value_or(0) + counting.counter("allocations").value_or(0);
  }

  // Frequent collections find stale pointers, but make objects old before a missing barrier can
  // lose them. So the seeds take turns.
  std::string zeal_for(std::uint64_t seed) const {
    if (!plan_.zeal.empty()) return plan_.zeal;
    constexpr auto sparseness = std::to_array<std::uint64_t>({64, 1, 1, 4, 16});
    const std::uint64_t densest = std::max<std::uint64_t>(1, points_ / forced_per_run);
    const std::uint64_t sparsest = std::max(densest, points_ / fewest_forced_per_run);
    return std::to_string(std::min(densest * sparseness[seed % sparseness.size()], sparsest));
  }

  Recipe recipe_for(std::uint64_t seed) const {
    return {.zeal = zeal_for(seed), .seed = seed, .protect = plan_.protect, .verify = plan_.verify};
  }

  void run_seed(std::uint64_t seed) {
    const Trial trial = run_trial(subject_, recipe_for(seed));
    const std::optional<Failure> failure = compare(subject_, plain_, trial);

    const std::lock_guard lock(mutex_);
    ++result_.runs;
    if (trial.counter("forced")) ++result_.summaries;
    result_.forced += trial.counter("forced").value_or(0);
    result_.copying_minors += trial.counter("copying_minors").value_or(0);
    result_.moved += trial.counter("moved").value_or(0);
    if (failure) failures_by_seed_.emplace(seed, *failure);
    progress_.show(fmt::format("{} of {} seeds, {} failed", result_.runs, plan_.seeds,
                               failures_by_seed_.size()));
  }

  void group_failures() {
    for (const auto& [seed, failure] : failures_by_seed_) {
      const auto known =
          std::ranges::find(result_.findings, failure.signature,
                            [](const Finding& finding) { return finding.failure.signature; });
      if (known != result_.findings.end()) {
        known->seeds.push_back(seed);
      } else {
        result_.findings.push_back({failure, {seed}, recipe_for(seed)});
      }
    }
  }

  // Nothing unless it is the finding's own failure.
  std::optional<Failure> failure_like(const Finding& finding, const Trial& trial) const {
    std::optional<Failure> failure = compare(subject_, plain_, trial);
    return failure && failure->signature == finding.failure.signature ? failure : std::nullopt;
  }

  void narrow_down(Finding& finding) {
    const Recipe seeded = finding.recipe;
    std::size_t attempts = 0;
    std::optional<Points> forced;
    while (!forced && attempts++ != patient_attempts) {
      auto [trial, points] = run_traced_trial(subject_, seeded);
      if (failure_like(finding, trial)) forced = std::move(points);
    }
    if (!forced) return;

    const std::size_t tries = attempts == 1 ? 1 : patient_attempts;
    const auto fails = [&](const Points& points) {
      progress_.show(fmt::format("narrowing {}: trying {}", finding.failure.signature,
                                 repro::counted(points.size(), "collection")));
      Recipe listed = seeded;
      listed.zeal.clear();
      listed.points = points;
      for (std::size_t attempt = 0; attempt != tries; ++attempt) {
        std::optional<Failure> failure = failure_like(finding, run_trial(subject_, listed));
        if (!failure) continue;
        finding.failure = std::move(*failure);
        finding.recipe = listed;
        finding.forced_before = forced->size();
        return true;
      }
      return false;
    };
    const Clock::time_point deadline = Clock::now() + narrowing_limit;
    const Narrowed narrowed = narrow(*forced, fails, [&] { return Clock::now() >= deadline; });
    // If all of them are needed, the list has yet to be tried.
    if (!finding.forced_before && forced->size() <= max_listed_points) fails(*forced);
    finding.minimal = narrowed.minimal && finding.forced_before;
  }

  void count_replays(Finding& finding) {
    progress_.show("replaying " + finding.failure.signature);
    std::atomic<std::size_t> failed = 0;
    in_parallel(replay_count, plan_.jobs, [&](std::size_t /*index*/) {
      if (failure_like(finding, run_trial(subject_, finding.recipe))) ++failed;
    });
    finding.replays = replay_count;
    finding.replays_failed = failed;
  }

  const Plan& plan_;
  const Subject& subject_;
  Trial plain_;
  std::uint64_t points_ = 0;  // that a run passes

  std::mutex mutex_;  // for the rest, while seeds run
  repro::ProgressLine progress_;
  Result result_;
  std::map<std::uint64_t, Failure> failures_by_seed_;
};

}  // namespace

std::optional<std::string> Result::shortfall() const {
  if (summaries == 0) {
    return "no run printed Midden's summary; the program must embed Midden, let it read the "
           "environment, and end by exit() or by returning from main";
  }
  if (forced == 0) return "no collection was forced; run it with MIDDEN_ZEAL=1 to see why";
  if (moved == 0) return "the forced collections found nothing live to move";
  return std::nullopt;
}

repro::Verdict Result::verdict() const {
  if (!findings.empty()) return repro::Verdict::fail;
  return shortfall() ? repro::Verdict::vacuous : repro::Verdict::pass;
}

Result run_stress(const Plan& plan) { return Stress(plan).run(); }

}  // namespace midden::stress
