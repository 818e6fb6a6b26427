// Runs a property under rapidcheck, inside a GoogleTest test.
//
// A property fails in two ways. A counterexample is shrunk, and saved as a scenario. And a property
// whose subject was rare is vacuous, however many cases passed.

#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "props/options.h"
#include "repro/scenario/outcome.h"

namespace midden::props {

struct PropertyReport {
  std::string name;
  Verdict verdict = Verdict::pass;
  int cases = 0;
  std::map<std::string, int> subjects;  // the cases in which each happened
  std::string saved;                    // the counterexample's file
};

// One case of a property.
class Trial {
 public:
  // Runs the scenario under the shadow heap. A finding fails the case.
  repro::Outcome run(const repro::Scenario& scenario);
  // What to save if the case fails from here on. run() does this too.
  void blame(const repro::Scenario& scenario) { blamed_ = scenario; }
  // Tells a campaign of collections that no scenario ran. run() tells it of its own.
  static void count(const repro::Exercise& exercise);

  // The property is vacuous unless this happens in a tenth of its cases.
  void subject(const std::string& name, bool happened) { subjects_[name] = happened; }
  void subject(Probe probe, const repro::Outcome& outcome) {
    subject(std::string(name_of(probe)), outcome.probes[probe] != 0);
  }

  const repro::Scenario& blamed() const { return blamed_; }
  const std::map<std::string, bool>& subjects() const { return subjects_; }

 private:
  repro::Scenario blamed_;
  std::map<std::string, bool> subjects_;
};

using Property = std::function<void(Trial&)>;

// Says what it found in `explanation`.
PropertyReport evaluate(const std::string& name, const Options& options, const Property& property,
                        std::string& explanation);

// The options of this process, and the reports of its properties so far.
Options& process_options();
std::vector<PropertyReport>& process_reports();

// Evaluates the property under the current test's name, and fails the test unless it passes.
void check(const Property& property);

}  // namespace midden::props
