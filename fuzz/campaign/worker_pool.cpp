#include "fuzz/campaign/worker_pool.h"

#include <algorithm>
#include <utility>

namespace midden::fuzz {

WorkerPool::WorkerPool(const Plan& plan, const Summary& so_far, const Site& site)
    : site_(site), jobs_(plan.resources.jobs), roster_(plan, so_far) {
  for (const Lane lane : plan.lanes) retired_[lane].lane = lane;
}

void WorkerPool::fill_vacancies() {
  while (has_vacancy()) {
    const std::optional<Assignment> assignment = roster_.assign();
    if (!assignment) return;
    workers_.push_back(std::make_unique<Worker>(*assignment, site_));
  }
}

void WorkerPool::watch() {
  for (const std::unique_ptr<Worker>& worker : workers_) {
    worker->watch();
    if (worker->age() >= roster_.shift()) worker->ask_to_stop();
  }
}

void WorkerPool::ask_to_stop() {
  for (const std::unique_ptr<Worker>& worker : workers_) worker->ask_to_stop();
}

std::vector<Death> WorkerPool::collect() {
  std::vector<Death> deaths;
  while (true) {
    const auto ended = std::ranges::find_if(workers_, &Worker::has_ended);
    if (ended == workers_.end()) return deaths;
    const std::unique_ptr<Worker> worker = std::move(*ended);
    workers_.erase(ended);

    const Lane lane = worker->assignment().lane;
    const Tally tally = worker->tally();
    retired_[lane].tally += tally;
    retired_[lane].features = std::max(retired_[lane].features, worker->count_features());
    roster_.retire(worker->assignment(), tally.scenarios);
    roster_.charge(lane, worker->age());

    std::optional<Death> death = worker->conclude();
    if (tally.scenarios != 0) failed_starts_[lane] = 0;
    if (!death) continue;
    require_usable_machine(*death, tally);
    deaths.push_back(std::move(*death));
  }
}

void WorkerPool::require_usable_machine(const Death& death, const Tally& tally) {
  if (!death.trouble) return;
  EnvironmentError error = error_of(site_.build.worker(death.lane), *death.trouble);
  // A signal that comes while a worker starts may look like any other failure to start.
  const bool may_pass = tally.scenarios == 0 ? ++failed_starts_[death.lane] < error.tries()
                                             : death.trouble->is_signal;
  if (!may_pass) throw std::move(error);
}

Tally WorkerPool::tally_of(Lane lane) const {
  Tally tally = retired_.at(lane).tally;
  for (const std::unique_ptr<Worker>& worker : workers_) {
    if (worker->assignment().lane == lane) tally += worker->tally();
  }
  return tally;
}

std::uint64_t WorkerPool::count_features(Lane lane) const {
  const auto oldest = std::ranges::find(workers_, lane, [](const std::unique_ptr<Worker>& worker) {
    return worker->assignment().lane;
  });
  return std::max(retired_.at(lane).features,
                  oldest == workers_.end() ? 0 : (*oldest)->count_features());
}

}  // namespace midden::fuzz
