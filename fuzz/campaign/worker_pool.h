// The workers of one run. The pool starts a worker for each job, stops each at the end of its time
// slice, and adds up what they did for each lane.

#pragma once

#include "fuzz/campaign/worker.h"

namespace midden::fuzz {

class WorkerPool {
 public:
  WorkerPool(const Plan& plan, const Summary& so_far, const Workspace& workspace)
      : workspace_(workspace), jobs_(plan.jobs), scheduler_(plan, so_far) {}

  // Starts a worker for each idle job, while the plan has scenarios left.
  void start_workers();
  bool has_idle_job() const { return workers_.size() < jobs_; }
  bool is_empty() const { return workers_.empty(); }

  // Watches each worker (Worker::watch). Call this often.
  void watch();
  void ask_to_stop();

  // Removes the workers that have ended, and returns their crashes. Throws EnvironmentError if the
  // machine ended one for a reason that is likely to last.
  std::vector<Crash> collect();
  // Counts the time that the campaign spent on a lane's crash against that lane's share.
  void charge(Lane lane, Seconds time) { scheduler_.charge(lane, time); }

  // The sum over all of the lane's workers, past and present.
  Tally tally_of(Lane lane);
  // The most features that one of the lane's workers has reached. It reads a folder, so it is slow.
  std::uint64_t count_features(Lane lane);

 private:
  void require_usable_machine(Lane lane, const MachineTrouble& trouble, bool had_started);

  const Workspace& workspace_;
  std::size_t jobs_;
  LaneScheduler scheduler_;
  std::vector<std::unique_ptr<Worker>> workers_;  // oldest first
  std::map<Lane, LaneSummary> retired_;           // the sums of the workers that have ended
  std::map<Lane, int> failed_starts_;             // how many workers in a row did not start
};

}  // namespace midden::fuzz
