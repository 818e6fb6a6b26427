// One process of one lane: a libFuzzer target, or props-worker. It runs until it has used its
// allowance, is asked to stop, or dies.

#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>

#include "fuzz/campaign/corpus.h"
#include "fuzz/campaign/death.h"
#include "fuzz/folder/build.h"
#include "fuzz/folder/files.h"
#include "fuzz/folder/limits.h"
#include "repro/launch/launcher.h"

namespace midden::fuzz {

// A campaign that has not looked at its clocks for longer was frozen, and that is no fuzzing time.
inline constexpr std::chrono::seconds longest_absence{1};

// Where workers, and the replays of their inputs, run.
struct Site {
  Folder folder;
  Build build;
  repro::Supervision supervision;
};

class Worker {
 public:
  Worker(const Assignment& assignment, const Site& site);
  ~Worker();

  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  // Call often: it drains the worker's output, stops one that has hung or grown too big, and stores
  // what a dead one has left.
  void watch();
  bool has_ended() const { return status_.has_value(); }
  // Once it has ended: tidies its corpus, and gives its death unless it ended in good order.
  std::optional<Death> conclude();

  // It finishes the scenario that it is running, so that a hang is still caught.
  void ask_to_stop() { tally_.set_scenario_limit(0); }

  const Assignment& assignment() const { return assignment_; }
  Tally tally() const { return tally_.read(); }
  std::uint64_t count_features() const { return corpus_ ? corpus_->count_features() : 0; }
  Seconds age() { return age_.read(); }

 private:
  std::filesystem::path tally_path() const { return scratch_.path() / "tally"; }
  std::filesystem::path input_path() const { return remains_ / "input.scn"; }
  Command command(const Site& site) const;
  std::vector<std::string> libfuzzer_arguments() const;
  std::vector<std::string> property_arguments() const;
  void stop_if_hung();
  void record_death(ExitStatus status, const std::string& log);
  std::optional<MachineTrouble> trouble_behind(ExitStatus status, std::string_view log) const;

  Assignment assignment_;
  std::filesystem::path remains_;
  std::filesystem::path refuge_;  // for a user's seed that kills it
  std::size_t memory_limit_bytes_;
  TemporaryFolder scratch_;
  std::optional<Corpus> corpus_;  // null for the properties
  repro::SharedTally tally_;
  std::optional<Process> process_;
  std::optional<ExitStatus> status_;
  std::optional<Death> death_;

  AwakeTime age_{longest_absence};
  std::chrono::milliseconds last_progress_{};  // in running time
  std::uint64_t last_cpu_ns_ = 0;
  bool hung_ = false;
};

}  // namespace midden::fuzz
