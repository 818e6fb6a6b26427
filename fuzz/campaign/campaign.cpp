// One run of a campaign:
//
//   1. Each lane must catch its canary.
//   2. Failures that an earlier run left unexamined are examined.
//   3. Workers fuzz in shifts. Each death is replayed and stored, and a new case is minimised.
//   4. The corpus is replayed for line coverage.
//
// One thread does all of that, on the core that a dead or retired worker has left idle. Whenever it
// waits for a process, it keeps house: it watches the workers, the disk and the signals, and keeps
// the folder's record up to date.

#include "fuzz/campaign/campaign.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <stdexcept>
#include <thread>
#include <utility>

#include "fuzz/campaign/canary.h"
#include "fuzz/campaign/console.h"
#include "fuzz/campaign/line_coverage.h"
#include "fuzz/campaign/run_record.h"
#include "fuzz/campaign/triage.h"
#include "fuzz/campaign/worker_pool.h"
#include "fuzz/folder/records.h"
#include "fuzz/report/summary_text.h"
#include "fuzz/report/text.h"
#include "support/progress.h"

namespace midden::fuzz {
namespace {

using namespace std::chrono_literals;

constexpr Seconds poll_period = 10ms;
constexpr Seconds refresh_period = 200ms;
constexpr Seconds checkpoint_period = 2s;
// Lines in a log come ever more rarely: a night's campaign prints a few dozen.
constexpr Seconds first_log_line = 10s;
constexpr Seconds longest_log_gap = 15min;
constexpr Seconds first_line_coverage = 4min;
constexpr Seconds line_coverage_period = 30min;
// A collector with this many signatures has told all that it can, and each one takes disk.
constexpr std::size_t max_signatures = 200;

class Interrupted : public std::exception {};

class Campaign {
 public:
  Campaign(const Plan& plan, const Build& build, Summary so_far)
      : plan_(plan),
        summary_(std::move(so_far)),
        time_before_(summary_.elapsed()),
        site_{summary_.folder,
              build,
              {.memory_limit_bytes = plan.resources.worker_memory_bytes,
               .judged = plan.judged,
               .while_waiting = [this] { keep_house(); }}},
        workers_(plan, summary_, site_),
        triage_(site_, summary_.cases) {
    summary_.runs.push_back(begin_run_record(plan, build, summary_));
  }

  void run() {
    try {
      keep_house();
      send_canaries();
      examine_leftovers();
      fuzz();
      update_line_coverage();
      record().state = State::finished;
    } catch (const Interrupted&) {
      record().state = State::interrupted;
    }
  }

  // Records where the run has got to, whether or not it has ended well.
  Summary conclude() {
    if (record().state == State::running) record().state = State::interrupted;
    refresh();
    take_sample();
    record() = record_if_cut_short();
    checkpoint();
    summary_.state = record().state;
    summary_.unexamined = unexamined_deaths(summary_.folder).size();
    return summary_;
  }

 private:
  RunRecord& record() { return summary_.runs.back(); }

  // The plan's time is for fuzzing, so the clock runs only then.
  Seconds elapsed() { return fuzzing_time_ ? fuzzing_time_->read() : record().elapsed; }

  bool has_found_enough() {
    return record().sightings.size() >= (plan_.stop_at_first ? 1 : max_signatures);
  }

  bool is_winding_down() { return (plan_.time && elapsed() >= *plan_.time) || has_found_enough(); }

  void send_canaries() {
    if (is_winding_down()) return;
    for (LaneSummary& lane : record().lanes) {
      activity_ = fmt::format("{}: sending a canary", name_of(lane.lane));
      const std::optional<std::string> reason = why_canary_was_missed(lane.lane, site_);
      lane.canary = reason ? Canary::missed : Canary::caught;
      if (reason) tell(fmt::format("{} missed its canary: {}", name_of(lane.lane), *reason));
    }
  }

  void examine_leftovers() {
    for (const std::filesystem::path& remains : entries_of(summary_.folder.unexamined())) {
      // An empty one is of a worker that was killed with its campaign.
      if (is_directory(remains) && entries_of(remains).empty()) remove_all(remains);
    }
    for (const std::filesystem::path& remains : unexamined_deaths(summary_.folder)) {
      examine(read_remains(remains));
    }
  }

  void fuzz() {
    fuzzing_time_.emplace(longest_absence);
    bool has_news = true;
    while (true) {
      if (has_news) minimize_cases();
      if (!is_winding_down()) workers_.fill_vacancies();
      if (workers_.is_empty()) break;
      activity_.clear();
      std::this_thread::sleep_for(poll_period);
      keep_house();

      const std::vector<Death> deaths = workers_.collect();
      for (const Death& death : deaths) examine(death);
      has_news = !deaths.empty();
      if (elapsed() >= next_line_coverage_ && workers_.has_vacancy() && !is_winding_down()) {
        update_line_coverage();
      }
    }
    refresh();
    fuzzing_time_.reset();
  }

  void examine(const Death& death) {
    if (has_found_enough()) return;  // it may be another bug, so it waits for a later run
    if (death.trouble) {
      tell(fmt::format("a worker of {} {}", name_of(death.lane), death.trouble->cause));
    }
    activity_ = fmt::format("{}: replaying a worker's last input", name_of(death.lane));
    const Seconds start = elapsed();
    const Case* const found = triage_.examine(death, time_before_ + start);
    workers_.charge(death.lane, elapsed() - start);
    if (found == nullptr) return;
    ++record().sightings[found->signature()];
    if (found->count == 1) {
      tell(fmt::format("found {}  ({})", found->signature(), found->folder.path.string()));
    }
  }

  void minimize_cases() {
    triage_.minimize_cases([this](const Case& found, const repro::MinimizeProgress& progress) {
      activity_ = fmt::format("minimising {}: {} steps after {} runs", found.finding.invariant,
                              progress.steps, progress.runs);
    });
  }

  void update_line_coverage() {
    next_line_coverage_ = elapsed() + line_coverage_period;
    if (!exists(site_.build.coverage_program()) || !exists(summary_.folder.corpora())) return;
    activity_ = "measuring line coverage";
    try {
      summary_.line_coverage = measure_line_coverage(site_);
    } catch (const CoverageError& error) {
      tell(error.what());  // the verdict does not rest on it
    }
  }

  void keep_house() {
    if (is_interrupt_requested()) throw Interrupted();
    workers_.watch();
    if (is_winding_down()) workers_.ask_to_stop();

    const Seconds now = Clock::now() - created_;
    if (now < next_refresh_) return;
    next_refresh_ = now + refresh_period;
    require_free_disk();
    refresh();
    show_progress();
    if (is_sample_due(record())) take_sample();
    if (now < next_checkpoint_) return;
    next_checkpoint_ = now + checkpoint_period;
    checkpoint();
  }

  // libFuzzer ignores a failed write, so the campaign must stop while a worker can still save.
  void require_free_disk() const {
    const std::uintmax_t available = space(summary_.folder.path()).available;
    if (available >= plan_.resources.min_free_disk_bytes) return;
    throw std::runtime_error(
        fmt::format("the disk is nearly full: {} has {} MiB free, and --min-free-disk is {} MiB",
                    summary_.folder.path().string(), available >> 20U,
                    plan_.resources.min_free_disk_bytes >> 20U));
  }

  void refresh() {
    record().elapsed = elapsed();
    std::uint64_t scenarios = 0;
    for (LaneSummary& lane : record().lanes) {
      lane.tally = workers_.tally_of(lane.lane);
      scenarios += lane.tally.scenarios;
    }
    if (std::exchange(scenarios_, scenarios) != scenarios) last_progress_ = record().elapsed;
  }

  void take_sample() {
    for (LaneSummary& lane : record().lanes) lane.features = workers_.count_features(lane.lane);
    add_sample(summary_);
  }

  // A run that is cut short while nothing gets on may be in a hang that it has not yet judged. That
  // time is left for a resume to spend again, or such hangs could use up the whole plan.
  RunRecord record_if_cut_short() {
    RunRecord run = record();
    if (fuzzing_time_) run.elapsed = last_progress_;
    return run;
  }

  void checkpoint() { store_run(summary_.folder, record_if_cut_short(), summary_.cases); }

  void show_progress() {
    const std::string status = describe_progress(summary_, plan_.time);
    progress_.show(activity_.empty() ? status : activity_);
    if (elapsed() < next_log_line_ || ::isatty(STDERR_FILENO) != 0) return;
    say(status);
    next_log_line_ += std::min(next_log_line_, longest_log_gap);
  }

  void tell(std::string_view news) {
    progress_.clear();
    say(printable(news));
  }

  const Plan& plan_;
  Summary summary_;  // its last run is this one
  Seconds time_before_;
  Site site_;
  WorkerPool workers_;
  Triage triage_;

  ProgressLine progress_;
  std::string activity_;  // shown in place of the status, unless it is empty

  Clock::time_point created_ = Clock::now();
  std::optional<AwakeTime> fuzzing_time_;
  std::uint64_t scenarios_ = 0;  // that this run had begun at the last refresh
  Seconds last_progress_{};      // when that count last rose, by fuzzing_time_
  Seconds next_refresh_{};       // these two are since created_, and the next two by fuzzing_time_
  Seconds next_checkpoint_{};
  Seconds next_log_line_ = first_log_line;
  Seconds next_line_coverage_ = first_line_coverage;
};

}  // namespace

Summary run_campaign(const Plan& plan, const Build& build, const FolderLock& lock, Summary so_far) {
  Campaign campaign(plan, build, std::move(so_far));
  try {
    campaign.run();
  } catch (const std::runtime_error&) {
    lock.spend_reserve();
    campaign.conclude();
    throw;
  }
  return campaign.conclude();
}

}  // namespace midden::fuzz
