// One libFuzzer process. It runs until it has used its allowance, is asked to stop, or dies.

#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "fuzz/campaign/folder.h"
#include "fuzz/campaign/plan.h"
#include "fuzz/worker/tally.h"
#include "repro/launch/process.h"

namespace midden::fuzz {

struct Assignment {
  Target target = Target::midgc;
  std::uint32_t seed = 1;
  std::uint64_t scenarios = 0;  // the most that the worker may run
};

// What a worker that died left behind.
struct Death {
  Target target = Target::midgc;
  std::filesystem::path program;
  repro::ExitStatus status;
  std::string log;
  std::optional<std::string> input;  // null if it was killed from outside
};

class Worker {
 public:
  // No two live workers may share a `number`.
  Worker(const Assignment& assignment, const Plan& plan, const Folder& folder, std::size_t number);

  bool has_ended();
  // Once it has ended: null if it did so in good order.
  std::optional<Death> death();

  // It finishes the scenario that it is running, so that a hang is still caught.
  void ask_to_stop() { tally_.set_scenario_limit(0); }

  const Assignment& assignment() const { return assignment_; }
  Tally tally() const { return tally_.read(); }
  Clock::duration age() const { return Clock::now() - started_; }

 private:
  repro::Command command(const Folder& folder) const;
  SharedTally fresh_tally() const;

  Assignment assignment_;
  std::filesystem::path program_;
  std::filesystem::path tally_path_;
  std::filesystem::path artefact_path_;
  SharedTally tally_;
  repro::Process process_;
  std::optional<repro::ExitStatus> status_;
  Clock::time_point started_ = Clock::now();
};

}  // namespace midden::fuzz
