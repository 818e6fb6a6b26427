// Turns dead workers into bugs: one for each signature, confirmed, minimised and stored.

#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "fuzz/campaign/folder.h"
#include "fuzz/campaign/summary.h"
#include "fuzz/campaign/worker.h"
#include "repro/launch/launcher.h"
#include "repro/minimize/minimize.h"

namespace midden::fuzz {

class Triage {
 public:
  // Called after each of the minimiser's runs. If it throws, the bug stays stored as it was found.
  using OnProgress = std::function<void(const Bug&, const repro::MinimizeProgress&)>;

  Triage(const Plan& plan, const Folder& folder) : folder_(folder), launcher_(plan.libexec_dir) {}

  void examine(const Death& death, Seconds elapsed, const OnProgress& on_progress);

  const std::vector<Bug>& bugs() const { return bugs_; }

 private:
  struct Failure {
    repro::Finding finding;
    std::string log;
    std::optional<repro::Run> replay{};  // if that failed too
  };

  Failure diagnose(const Death& death);
  void store_failure(Bug& bug, const Death& death, const Failure& failure) const;
  void minimize(Bug& bug, const repro::Run& replay, const OnProgress& on_progress);
  void store_record(const Bug& bug) const;

  const Folder& folder_;
  repro::Launcher launcher_;
  std::vector<Bug> bugs_;
};

}  // namespace midden::fuzz
