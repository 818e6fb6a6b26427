// The workers of a run: it fills their places, ends their shifts, and keeps each lane's accounts.

#pragma once

#include <memory>
#include <vector>

#include "fuzz/campaign/roster.h"
#include "fuzz/campaign/worker.h"

namespace midden::fuzz {

class WorkerPool {
 public:
  WorkerPool(const Plan& plan, const Summary& so_far, const Site& site);

  void fill_vacancies();
  bool has_vacancy() const { return workers_.size() < jobs_; }
  bool is_empty() const { return workers_.empty(); }

  // Call often.
  void watch();
  void ask_to_stop();

  // Gives up the places of the workers that have ended, and tells of those that died. Throws
  // EnvironmentError if the machine's trouble is more than a stray signal.
  std::vector<Death> collect();
  // Counts time that the campaign spent on a lane's failure as that lane's own.
  void charge(Lane lane, Seconds attention) { roster_.charge(lane, attention); }

  // Of all the lane's workers, past and present.
  Tally tally_of(Lane lane) const;
  // The most that one of them has reached. This reads a folder, so it is not to be called often.
  std::uint64_t count_features(Lane lane) const;

 private:
  void require_usable_machine(const Death& death, const Tally& tally);

  const Site& site_;
  std::size_t jobs_;
  Roster roster_;
  std::vector<std::unique_ptr<Worker>> workers_;  // oldest first
  std::map<Lane, LaneSummary> retired_;
  std::map<Lane, int> failed_starts_;  // in a row
};

}  // namespace midden::fuzz
