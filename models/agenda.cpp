#include "models/agenda.h"

#include <fmt/format.h>

#include "models/policy/model.h"
#include "models/relocation/model.h"
#include "repro/report/report.h"
#include "support/progress.h"

namespace midden::models {
namespace {

class Run {
 public:
  explicit Run(const Agenda& agenda) : agenda_(agenda) {}

  ModelReport prove(const Model& model) {
    Prover prover(model);
    ModelReport report{model.name, model.assumptions, {}};
    for (const Theorem& claim : model.claims) {
      progress_.show(fmt::format("proving {}", claim.name));
      report.claims.push_back(prove(prover, claim));
    }
    return report;
  }

  Conformance check(const Selection& selection) {
    Conformance total;
    total.too_big = selection.too_big;
    for (const repro::ScenarioFile& file : selection.files) {
      progress_.show(fmt::format("checking {}", file.name));
      check_conformance(launcher_, file, total);
    }
    return total;
  }

 private:
  TheoremReport prove(Prover& prover, const Theorem& claim) {
    TheoremReport report{claim.name, claim.statement, claim.assumptions, prover.decide(claim), {},
                         {}};
    const std::optional<Counterexample>& found = report.decision.counterexample;
    if (found && found->scenario) report.replay = replay(claim, *found->scenario);
    for (const BrokenVariant& variant : claim.broken_variants) {
      report.variants.push_back({variant.name, variant.mistake, prover.refute(claim, variant)});
    }
    return report;
  }

  Replay replay(const Theorem& claim, const repro::Scenario& scenario) {
    std::filesystem::create_directories(agenda_.out);
    const std::filesystem::path path = agenda_.out / (claim.name + ".scn");
    repro::save_scenario(path, scenario, "A counterexample to " + claim.name);
    return {path, launcher_.launch(scenario).outcome.finding};
  }

  const Agenda& agenda_;
  repro::Launcher launcher_;
  ProgressLine progress_;
};

}  // namespace

// A variant that stands shows that its claim could not have failed.
Verdict TheoremReport::verdict() const {
  const Result result = decision.result;
  if (result == Result::refuted || result == Result::unknown) return Verdict::fail;
  const bool could_fail =
      !variants.empty() && std::ranges::all_of(variants, [](const VariantReport& each) {
        return each.refutation.has_value();
      });
  return result == Result::proved && could_fail ? Verdict::pass : Verdict::vacuous;
}

Verdict Report::verdict() const {
  Verdict verdict = conformance ? conformance->verdict() : Verdict::pass;
  for (const ModelReport& model : models) {
    for (const TheoremReport& claim : model.claims) {
      verdict = worse_of(verdict, claim.verdict());
    }
  }
  return verdict;
}

Report run_agenda(const Agenda& agenda) {
  // First, so that bad input is refused at once.
  const Selection selection = agenda.conformance ? select_scenarios(agenda.scenarios) : Selection{};

  Run run(agenda);
  Report report;
  if (agenda.policy) report.models.push_back(run.prove(policy_model()));
  if (agenda.relocation) report.models.push_back(run.prove(relocation_model()));
  if (agenda.conformance) report.conformance = run.check(selection);
  return report;
}

}  // namespace midden::models
