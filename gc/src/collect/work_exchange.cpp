#include "collect/work_exchange.h"

#include <algorithm>

namespace midden::inline MIDDEN_FLAVOUR::internal {
namespace {

// A sleeper counts itself and then looks for news; a waker makes news and then looks for sleepers.
// Only a total order ensures that one of them sees the other.
constexpr std::memory_order in_total_order = std::memory_order_seq_cst;

bool is_full(const Shelf& shelf) { return shelf.state.load(in_total_order) == Shelf::State::full; }

}  // namespace

void WorkExchange::shelve(Seat seat, MarkStack& stack) {
  Shelf& shelf = shelves_[index_of(seat)];
  shelf.size = stack.spare(shelf.tasks);
  shares_.fetch_add(1, std::memory_order_relaxed);
  shelf.state.exchange(Shelf::State::full, in_total_order);
  wake_sleepers();
}

bool WorkExchange::restock(Seat seat, MarkStack& stack, ProbeCounts& probes) {
  // With a shelf comes its share, so this thread has one too many either way.
  const bool found = take_a_shelf(seat, stack, probes);
  if (shares_.fetch_sub(1, std::memory_order_acq_rel) == 1) {
    over_.exchange(true, in_total_order);
    wake_sleepers();
    return false;
  }
  return found || await_work(seat, stack, probes);
}

bool WorkExchange::take_a_shelf(Seat seat, MarkStack& stack, ProbeCounts& probes) {
  for (std::size_t step = 0; step != shelves_.size(); ++step) {
    Shelf& shelf = shelves_[(index_of(seat) + step) % shelves_.size()];
    if (!is_full(shelf)) continue;
    Shelf::State expected = Shelf::State::full;
    if (!shelf.state.compare_exchange(expected, Shelf::State::being_taken,
                                      std::memory_order_acquire)) {
      ++probes[Probe::steal_race_lost];
      continue;
    }
    for (const ScanTask& task : std::span(shelf.tasks).first(shelf.size)) stack.push(task);
    if (step != 0) ++probes[shelf.tasks[0].is_whole() ? Probe::work_stolen : Probe::array_stolen];
    shelf.state.store(Shelf::State::empty, std::memory_order_release);
    return true;
  }
  return false;
}

bool WorkExchange::await_work(Seat seat, MarkStack& stack, ProbeCounts& probes) {
  platform::Spinner spinner;
  while (!over_.load(std::memory_order_acquire)) {
    if (take_a_shelf(seat, stack, probes)) {
      ++probes[Probe::stolen_at_termination];
      return true;
    }
    if (spinner.spin()) continue;
    ++probes[Probe::tracer_slept];
    sleep_until_news();
    spinner = {};
  }
  return false;
}

void WorkExchange::sleep_until_news() {
  const platform::Lock lock(mutex_);
  sleepers_.fetch_add(1, in_total_order);
  news_.wait(mutex_, [this] {
    return over_.load(in_total_order) || std::ranges::any_of(shelves_, is_full);
  });
  sleepers_.fetch_sub(1, std::memory_order_relaxed);
}

void WorkExchange::wake_sleepers() {
  if (sleepers_.load(in_total_order) == 0) return;
  const platform::Lock lock(mutex_);
  news_.notify_all();
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
