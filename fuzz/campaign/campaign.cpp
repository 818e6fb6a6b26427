// One thread does everything: it starts workers, collects the ones that have ended, and minimises
// what they found on the core that the dead worker has left idle.

#include "fuzz/campaign/campaign.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <memory>
#include <stdexcept>
#include <thread>

#include "fuzz/campaign/roster.h"
#include "fuzz/campaign/summary_json.h"
#include "fuzz/campaign/summary_text.h"
#include "fuzz/campaign/triage.h"
#include "fuzz/campaign/worker.h"
#include "repro/report/progress.h"

namespace midden::fuzz {
namespace {

using namespace std::chrono_literals;

constexpr auto poll_period = 20ms;
constexpr auto checkpoint_period = 10s;
// Lines in a log come ever more rarely: a night's campaign prints a few dozen.
constexpr Seconds first_log_line = 10s;
constexpr Seconds longest_log_gap = 15min;

volatile std::sig_atomic_t interrupt_requested = 0;

class Interrupted : public std::exception {};

// The first signal ends the campaign in good order. A second one is not caught.
void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { interrupt_requested = 1; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int signal : {SIGINT, SIGTERM}) ::sigaction(signal, &action, nullptr);
}

class Campaign {
 public:
  Campaign(const Plan& plan, const Folder& folder)
      : plan_(plan), folder_(folder), roster_(plan), triage_(plan, folder), workers_(plan.jobs) {}

  Summary run() {
    State state = State::finished;
    try {
      while (fill_vacancies()) {
        std::this_thread::sleep_for(poll_period);
        keep_house();
        for (std::unique_ptr<Worker>& worker : workers_) collect_if_ended(worker);
      }
    } catch (const Interrupted&) {
      state = State::interrupted;
    }
    Summary result = summary(state);
    checkpoint(result);
    return result;
  }

 private:
  Seconds elapsed() const { return Clock::now() - started_; }

  bool is_winding_down() const {
    return (plan_.time && elapsed() >= *plan_.time) ||
           (plan_.stop_at_first && !triage_.bugs().empty());
  }

  // False once no worker is left.
  bool fill_vacancies() {
    for (std::size_t number = 0; number < workers_.size() && !is_winding_down(); ++number) {
      if (workers_[number]) continue;
      if (const std::optional<Assignment> assignment = roster_.assign()) {
        workers_[number] = std::make_unique<Worker>(*assignment, plan_, folder_, number);
      }
    }
    return std::ranges::any_of(workers_, [](const auto& worker) { return worker != nullptr; });
  }

  void collect_if_ended(std::unique_ptr<Worker>& worker) {
    if (!worker || !worker->has_ended()) return;
    const Tally tally = worker->tally();
    const std::optional<Death> death = worker->death();
    roster_.retire(worker->assignment(), tally);
    worker.reset();

    if (!death || (plan_.stop_at_first && !triage_.bugs().empty())) return;
    if (tally.scenarios == 0) {
      throw std::runtime_error(fmt::format("{} died before it ran a scenario:\n{}",
                                           death->program.string(), death->log));
    }
    examine(*death);
  }

  void examine(const Death& death) {
    const std::size_t known = triage_.bugs().size();
    triage_.examine(death, elapsed(), [&](const Bug& bug, const repro::MinimizeProgress& progress) {
      keep_house(fmt::format("minimising {}: {} steps after {} runs", bug.finding.invariant,
                             progress.steps, progress.runs));
    });
    if (triage_.bugs().size() == known) return;
    progress_.clear();
    const Bug& bug = triage_.bugs().back();
    fmt::print(stderr, "found {}  ({})\n", bug.finding.signature, bug.folder.path.string());
  }

  // What must go on even while a finding is being minimised.
  void keep_house(std::string_view activity = {}) {
    if (interrupt_requested != 0) throw Interrupted();
    for (const std::unique_ptr<Worker>& worker : workers_) {
      if (worker && (is_winding_down() || worker->age() >= roster_.shift())) worker->ask_to_stop();
    }

    const Summary now = summary(State::running);
    const std::string status = describe_progress(now, plan_);
    progress_.show(activity.empty() ? status : activity);
    if (now.elapsed >= next_log_line_ && ::isatty(STDERR_FILENO) == 0) {
      fmt::print(stderr, "{}\n", status);
      next_log_line_ += std::min(next_log_line_, longest_log_gap);
    }
    if (now.elapsed >= next_checkpoint_) checkpoint(now);
  }

  void checkpoint(const Summary& now) {
    write_atomically(folder_.run_record(), print_run_record(now) + '\n');
    next_checkpoint_ = now.elapsed + checkpoint_period;
  }

  Tally tally_of(Target target) const {
    Tally tally = roster_.tally_of(target);
    for (const std::unique_ptr<Worker>& worker : workers_) {
      if (worker && worker->assignment().target == target) tally += worker->tally();
    }
    return tally;
  }

  Summary summary(State state) const {
    Summary result{.folder = folder_.path(),
                   .started = folder_.started(),
                   .seed = plan_.seed,
                   .jobs = plan_.jobs,
                   .state = state,
                   .elapsed = elapsed(),
                   .bugs = triage_.bugs()};
    for (const Target target : plan_.targets) result.targets.push_back({target, tally_of(target)});
    return result;
  }

  const Plan& plan_;
  const Folder& folder_;
  Roster roster_;
  Triage triage_;
  std::vector<std::unique_ptr<Worker>> workers_;  // one place per job; null while it is vacant
  repro::ProgressLine progress_;
  Clock::time_point started_ = Clock::now();
  Seconds next_log_line_ = first_log_line;
  Seconds next_checkpoint_{};
};

}  // namespace

Summary run_campaign(const Plan& plan, const Folder& folder) {
  catch_interrupts();
  return Campaign(plan, folder).run();
}

}  // namespace midden::fuzz
