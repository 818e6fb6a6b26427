#include "fuzz/campaign/worker_pool.h"

namespace midden::fuzz {

void WorkerPool::start_workers() {
  while (has_idle_job()) {
    const std::optional<Assignment> assignment = scheduler_.assign();
    if (!assignment) return;
    workers_.push_back(std::make_unique<Worker>(*assignment, workspace_));
  }
}

void WorkerPool::watch() {
  for (const std::unique_ptr<Worker>& worker : workers_) {
    worker->watch();
    if (worker->age() >= scheduler_.time_slice()) worker->ask_to_stop();
  }
}

void WorkerPool::ask_to_stop() { std::ranges::for_each(workers_, &Worker::ask_to_stop); }

std::vector<Crash> WorkerPool::collect() {
  std::vector<Crash> crashes;
  while (true) {
    const auto ended = std::ranges::find_if(workers_, &Worker::has_ended);
    if (ended == workers_.end()) return crashes;
    const std::unique_ptr<Worker> worker = std::move(*ended);
    workers_.erase(ended);

    const Lane lane = worker->lane();
    const Tally tally = worker->tally();
    retired_[lane].tally += tally;
    retired_[lane].features = std::max(retired_[lane].features, worker->count_features());
    scheduler_.retire(worker->assignment(), tally.scenarios);
    scheduler_.charge(lane, worker->age());

    const bool had_started = tally.scenarios != 0;
    if (had_started) failed_starts_[lane] = 0;
    std::optional<Crash> crash = worker->conclude();
    if (crash && crash->trouble) require_usable_machine(lane, *crash->trouble, had_started);
    if (crash) crashes.push_back(std::move(*crash));
  }
}

// A stray signal is no reason to stop. One that arrives while a worker is starting can look like
// any other failure to start, so a lane may fail to start a few times in a row.
void WorkerPool::require_usable_machine(Lane lane, const MachineTrouble& trouble,
                                        bool had_started) {
  EnvironmentError error = error_of(workspace_.build.worker(lane), trouble);
  const bool can_go_on = had_started ? trouble.is_signal : ++failed_starts_[lane] < error.tries();
  if (!can_go_on) throw std::move(error);
}

Tally WorkerPool::tally_of(Lane lane) {
  Tally tally = retired_[lane].tally;
  for (const std::unique_ptr<Worker>& worker : workers_) {
    if (worker->lane() == lane) tally += worker->tally();
  }
  return tally;
}

// Of the live workers only the oldest is asked, since it has had the most time.
std::uint64_t WorkerPool::count_features(Lane lane) {
  const auto oldest = std::ranges::find(workers_, lane, &Worker::lane);
  const std::uint64_t live = oldest == workers_.end() ? 0 : (*oldest)->count_features();
  return std::max(retired_[lane].features, live);
}

}  // namespace midden::fuzz
