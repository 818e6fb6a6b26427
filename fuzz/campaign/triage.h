// Turns dead workers into cases: one for each signature, confirmed, stored and minimised.
//
// Every function may be left by an exception from the site's `while_waiting`. What was stored by
// then is whole, and a later Triage finishes the rest.

#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "fuzz/campaign/worker.h"
#include "repro/launch/launcher.h"
#include "repro/minimize/minimize.h"
#include "repro/scenario/scenario_file.h"

namespace midden::fuzz {

class Triage {
 public:
  using OnProgress = std::function<void(const Case&, const repro::MinimizeProgress&)>;

  // `cases` are those that the site's folder holds.
  Triage(const Site& site, std::vector<Case>& cases)
      : site_(site), launcher_(site.build.libexec(), site.supervision), cases_(cases) {}

  // Gives the case that the death belongs to, until the next call. Null if the machine ended the
  // worker, and the input that it was running passes.
  const Case* examine(const Death& death, Seconds elapsed);

  // Each case that has not been, whichever run found it.
  void minimize_cases(const OnProgress& on_progress);

 private:
  struct Failure {
    Case found{};  // all but its folder and its history
    std::string log{};
    std::string heap_graph{};
  };

  std::optional<Failure> diagnose(const Death& death);
  std::optional<Failure> failure_on_fibers(const repro::ScenarioFile& file, Case found);
  Failure diagnose_unreplayable(const Death& death, Case found);
  std::optional<repro::Run> provoke(const repro::ScenarioFile& file, const Case& found);
  std::optional<repro::Run> replay_once(const repro::ScenarioFile& file, const Case& found);
  bool fails_again(const PropertyBatch& batch) const;
  void minimize(Case& found, const OnProgress& on_progress);

  static Failure failure_in(const repro::Run& run, const repro::ScenarioFile& file, Case found);
  void store(const Failure& failure) const;

  const Site& site_;
  repro::Launcher launcher_;
  std::vector<Case>& cases_;
  std::set<std::string> tried_to_minimize_;
  Symbolizer symbolizer_;
};

}  // namespace midden::fuzz
