// Runs a scenario's threads and the collector's helpers as fibers, and stands behind the
// collector's platform seam.
//
// The highest-priority thread that can run, runs; at a change point it drops below all the others,
// as in PCT. Time is virtual, so a run depends on nothing but its scenario.

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <exception>
#include <vector>

#include "midden/testing.h"
#include "repro/runner/executor.h"
#include "repro/runner/fiber.h"
#include "repro/runner/page_lender.h"

namespace midden::repro {
namespace {

using std::chrono::nanoseconds;

constexpr nanoseconds time_per_switch_point{100};

class FiberScheduler final : public Executor, private platform::Hooks {
 public:
  FiberScheduler(const Scenario& scenario, RunListener& listener)
      : scenario_(scenario),
        listener_(listener),
        draws_(scenario.schedule.seed),
        threads_(scenario.threads.size()),
        // No step passes more switch points than this without allocating.
        livelock_points_(1'000'000 + 4 * scenario.heap.heap_limit_bytes) {}

  std::optional<Finding> run(std::function<void(std::uint32_t)> body) override {
    for (std::uint32_t index = 0; index != threads_.size(); ++index) {
      launch(threads_[index], index, [&body, index] { body(index); });
      threads_[index].turns.resize(scenario_.threads[index].size());
      if (scenario_.schedule.seed != 0) shuffle_in(threads_[index], index + 1);
    }
    current_ = pick();
    if (current_ == nullptr) return std::nullopt;
    testing::install_hooks(this);
    home_.switch_to(current_->fiber);
    testing::install_hooks(nullptr);
    return std::move(finding_);
  }

  [[noreturn]] void abandon(Finding finding) override {
    finding_ = std::move(finding);
    go_home();
  }

  std::uint32_t current_thread() const override { return current_->index; }

  void begin_step(const Step& step) override {
    const auto index =
        static_cast<std::uint32_t>(&step - scenario_.threads[current_->index].data());
    current_->step = {current_->index, index};
    ++current_->turns[index];
    current_->points_in_step = 0;
    current_->helper_points_in_step = {};
    note_progress();
    switch_point(platform::Access::none, nullptr);
  }

  void yield() override {
    current_->priority = --lowest_priority_;
    reschedule(Switch::Cause::yields);
  }

  void sleep(nanoseconds duration) override { block(&now_, now_ + duration); }
  void wait() override { block(this, std::nullopt); }
  void wake_waiters() override { wake_all(this); }
  void lock() override {}
  void unlock() override {}

  bool fork(const std::function<Outcome()>& /*child*/) override {
    const auto helpers = first_helper();
    if (std::count_if(threads_.begin(), helpers, std::not_fn(&Thread::done)) != 1) return false;
    for (Thread& helper : std::ranges::subrange(helpers, threads_.end())) helper.end();
    ++forks_;
    return false;
  }

  void note_progress() override { idle_points_ = 0; }
  void note_pause_began() override {
    ++pauses_;
    leader_ = current_;
  }
  void note_pause_ended() override { --pauses_; }
  void hold_switches() override { ++holds_; }
  void release_switches() override { --holds_; }

  std::uint64_t refusals(Resource resource) const override { return demand_for(resource).refusals; }
  std::ptrdiff_t held_bytes() const override { return held_bytes_; }

  void add_counts_to(Exercise& exercise) const override {
    exercise.switches += switches_;
    exercise.switches_in_pauses += switches_in_pauses_;
    exercise.page_requests += demand_for(Resource::pages).requests;
    exercise.scratch_requests += demand_for(Resource::scratch).requests;
    exercise.table_requests += demand_for(Resource::tables).requests;
    exercise.thread_requests += demand_for(Resource::threads).requests;
  }

 private:
  struct Thread {
    std::uint32_t index = 0;
    Fiber fiber{};
    std::int64_t priority = 0;
    bool done = false;
    const void* channel = nullptr;  // what it is blocked on
    std::optional<nanoseconds> deadline{};
    // Only the scenario's threads have these.
    std::optional<StepIndex> step{};
    std::vector<std::uint32_t> turns{};  // how often each step has begun
    std::uint32_t points_in_step = 0;
    std::array<std::uint32_t, max_helper_fibers> helper_points_in_step{};

    void end() {
      done = true;
      fiber.mark_ended();
    }
  };

  struct Demand {
    std::uint64_t requests = 0;
    std::uint64_t refusals = 0;
  };

  const Demand& demand_for(Resource resource) const {
    return demands_.at(static_cast<std::size_t>(resource));
  }

  void launch(Thread& thread, std::uint32_t index, std::function<void()> body) {
    thread = {.index = index, .priority = --lowest_priority_};
    thread.fiber = Fiber(index, [this, body = std::move(body)] {
      body();
      current_->end();
      reschedule(Switch::Cause::ends);
    });
  }

  void shuffle_in(Thread& thread, std::size_t among) {
    const RankDraw draw{among, draws_.below(among)};
    listener_.on_rank_draw(draw);
    std::swap(thread.priority, threads_[draw.chosen].priority);
  }

  std::deque<Thread>::iterator first_helper() {
    return threads_.begin() + std::ssize(scenario_.threads);
  }

  // Unless the seed shuffles it in, a helper outranks all that came before, so that it gets to
  // work.
  bool start_fiber(void (*body)(void*), void* argument) override {
    const auto helpers = first_helper();
    const auto vacant = std::find_if(helpers, threads_.end(), std::mem_fn(&Thread::done));
    const auto index =
        static_cast<std::uint32_t>(max_threads + static_cast<std::size_t>(vacant - helpers));
    Thread& thread = vacant != threads_.end() ? *vacant : threads_.emplace_back();
    launch(thread, index, [body, argument] { body(argument); });
    if (scenario_.schedule.seed == 0) {
      thread.priority = ++highest_priority_;
    } else {
      shuffle_in(thread, threads_.size());
    }
    return true;
  }

  // Counts a switch point of the running fiber, and says how a scenario would name it.
  std::optional<PlacedPreemption> count_point() {
    const bool is_helper = current_->index >= max_threads;
    Thread* const owner = is_helper ? leader_ : current_;
    if (owner == nullptr || !owner->step) return std::nullopt;
    Preemption place{.turn = owner->turns[owner->step->step]};
    if (is_helper) place.helper = static_cast<std::uint32_t>(current_->index - max_threads);
    place.point =
        place.helper ? owner->helper_points_in_step.at(*place.helper)++ : owner->points_in_step++;
    return PlacedPreemption{*owner->step, place};
  }

  // True if the running fiber dropped to the lowest priority.
  bool preempt_if_due() {
    const std::optional<PlacedPreemption> place = count_point();
    const bool is_listed =
        place &&
        is_preempted_at(scenario_.threads[place->step.thread][place->step.step], place->preemption);
    const std::uint32_t period = scenario_.schedule.change_period;
    if (!is_listed && (period == 0 || draws_.below(period) != 0)) return false;
    if (place && current_->priority != lowest_priority_) listener_.on_preemption(*place);
    current_->priority = --lowest_priority_;
    return true;
  }

  void switch_point(platform::Access kind, const void* word) override {
    static_assert(static_cast<int>(SharedAccess::Kind::lock) ==
                  static_cast<int>(platform::Access::lock));
    // The C++ runtime keeps its exceptions per OS thread, so fibers must not mix theirs.
    if (holds_ != 0 || std::uncaught_exceptions() != 0) return;
    now_ += time_per_switch_point;
    if (++idle_points_ > livelock_points_) {
      fail("livelock", fmt::format("no step got anywhere in {} switch points", idle_points_));
    }
    if (threads_.size() == 1) return;
    const SharedAccess access{static_cast<SharedAccess::Kind>(kind), word};
    reschedule(preempt_if_due() ? Switch::Cause::preempted : Switch::Cause::outranked, access);
    listener_.on_access(current_->index, access);
  }

  void block(const void* channel, std::optional<nanoseconds> deadline) override {
    current_->channel = channel;
    current_->deadline = deadline;
    reschedule(Switch::Cause::blocks);
    current_->channel = nullptr;
    current_->deadline.reset();
  }

  void wake_all(const void* channel) override {
    for (Thread& thread : threads_) {
      if (thread.channel == channel) thread.channel = nullptr;
    }
  }

  nanoseconds now() override { return now_; }
  std::int64_t forks() override { return forks_; }

  bool refuses(platform::Resource requested) override {
    static_assert(static_cast<int>(Resource::threads) ==
                  static_cast<int>(platform::Resource::threads));
    const auto resource = static_cast<Resource>(requested);
    Demand& demand = demands_.at(static_cast<std::size_t>(resource));
    ++demand.requests;
    const bool refuse = std::ranges::any_of(scenario_.faults, [&](const Fault& fault) {
      return fault.resource == resource && fault.strikes(demand.requests);
    });
    if (refuse) ++demand.refusals;
    return refuse;
  }

  void note_held(std::ptrdiff_t bytes) override { held_bytes_ += bytes; }
  std::byte* lend(std::size_t bytes) override { return lend_pages(bytes); }
  void take_back(std::byte* memory, std::size_t bytes) override { take_back_pages(memory, bytes); }

  Thread* pick() {
    Thread* best = nullptr;
    for (Thread& thread : threads_) {
      const bool can_run = !thread.done && (thread.channel == nullptr ||
                                            (thread.deadline && *thread.deadline <= now_));
      if (can_run && (best == nullptr || thread.priority > best->priority)) best = &thread;
    }
    return best;
  }

  // With every thread blocked, time jumps to the first deadline.
  Thread* pick_after_waiting() {
    if (Thread* const ready = pick()) return ready;
    std::optional<nanoseconds> first;
    for (const Thread& thread : threads_) {
      if (thread.deadline && (!first || *thread.deadline < *first)) first = thread.deadline;
    }
    now_ = first.value_or(now_);
    return pick();
  }

  void reschedule(Switch::Cause cause, SharedAccess pending = {}) {
    Thread* const next = pick_after_waiting();
    if (next == current_) return;
    if (next == nullptr) {
      const auto stuck = std::ranges::count(threads_, false, &Thread::done);
      if (stuck == 0) go_home();
      fail("deadlock", fmt::format("{} threads are blocked, and none is left to wake them", stuck));
    }
    ++switches_;
    if (pauses_ != 0) ++switches_in_pauses_;
    listener_.on_switch({current_->index, next->index, cause, current_->step, pending});
    std::exchange(current_, next)->fiber.switch_to(next->fiber);
  }

  [[noreturn]] void fail(const char* invariant, std::string evidence) {
    abandon({invariant, invariant, std::nullopt, "", {std::move(evidence)}});
  }

  [[noreturn]] void go_home() {
    current_->fiber.switch_to(home_);
    std::terminate();
  }

  const Scenario& scenario_;
  RunListener& listener_;
  ScheduleDraws draws_;
  std::deque<Thread> threads_;  // the scenario's, and then helpers
  Thread* current_ = nullptr;
  Thread* leader_ = nullptr;  // of the latest pause
  Fiber home_;
  std::optional<Finding> finding_;

  std::int64_t lowest_priority_ = 0;
  std::int64_t highest_priority_ = 0;
  nanoseconds now_{};
  std::uint64_t livelock_points_;
  std::uint64_t idle_points_ = 0;
  std::int64_t forks_ = 0;
  int holds_ = 0;
  int pauses_ = 0;
  std::uint64_t switches_ = 0;
  std::uint64_t switches_in_pauses_ = 0;

  std::array<Demand, resource_names.size()> demands_;
  std::ptrdiff_t held_bytes_ = 0;
};

}  // namespace

std::unique_ptr<Executor> make_executor(const Scenario& scenario, RunListener& listener) {
  return std::make_unique<FiberScheduler>(scenario, listener);
}

}  // namespace midden::repro
