// The gate, in order:
//
// 1. Refuse an objective that is not as it was first committed.
// 2. Build the working tree and the parent, and refuse a row that either lacks.
// 3. For each row, interleave the parent and every variant that the objective names.
// 4. Judge each requirement, unless the row's checksum changed or a run reported a fault.
// 5. Write the evidence, if the run was a full one of a clean tree.

#include <fmt/format.h>

#include <algorithm>

#include "bench/commands/commands.h"
#include "bench/driver/builder.h"
#include "bench/driver/evidence.h"
#include "bench/driver/judgement.h"
#include "bench/driver/provenance.h"

namespace midden::bench {
namespace {

namespace fs = std::filesystem;

Names rows_to_run(const GateRequest& request, const Objective& objective, const Worker& tree) {
  Names rows = objective.rows();
  if (request.rows.empty()) return rows;
  const Names wanted = tree.catalogue().select_rows(request.rows);
  std::erase_if(rows, [&](const std::string& row) { return std::ranges::count(wanted, row) == 0; });
  return rows;
}

// The runs and the verdicts of one objective.
class Hearing {
 public:
  Hearing(const Objective& objective, const Worker& parent, const Worker& tree,
          const fs::path& statistics)
      : objective_(objective), parent_(parent), tree_(tree) {
    if (objective.max_stolen) steal_limit_ = {*objective.max_stolen, statistics};
    for (const Requirement& requirement : objective.requirements) {
      tree.require_row(requirement.subject.row);
      if (requirement.against) tree.require_row(requirement.against->row);
      if (!requirement.against) parent.require_row(requirement.subject.row);
    }
  }

  void hear_row(const std::string& row, std::size_t pairs) {
    Experiment& experiment = experiments_.emplace_back(steal_limit_);
    std::vector<std::pair<Requirement, Pairing>> cases;
    for (const Requirement& requirement : objective_.requirements) {
      if (requirement.subject.row != row) continue;
      cases.emplace_back(with_tolerance(requirement, tree_.catalogue()),
                         add_arms(experiment, requirement));
    }
    experiment.run(pairs, WarmUp::once);
    experiment.report_set_aside(report_);

    const std::vector<Check> flaws = experiment.flaws();
    report_.add(flaws);
    if (std::ranges::count(flaws, Verdict::fail, &Check::verdict) != 0) {
      sound_ = false;
      return;
    }
    std::vector<Pairing> explained;
    for (const auto& [requirement, sides] : cases) {
      report_.checks.push_back(judge(requirement, sides, objective_.confidence));
      if (std::ranges::count(explained, sides) != 0) continue;
      explained.push_back(sides);
      report_phases(report_, sides, objective_.confidence);
    }
  }

  const Report& report() const { return report_; }
  const std::list<Experiment>& experiments() const { return experiments_; }
  // Whether every row did the same work on both sides, and did it correctly.
  bool sound() const { return sound_; }

 private:
  // The parent runs whatever the requirement, for its checksum.
  Pairing add_arms(Experiment& experiment, const Requirement& requirement) const {
    const auto& [row, settings] = requirement.subject;
    const std::optional<Variant>& against = requirement.against;
    if (parent_.catalogue().find_row(row) != nullptr) experiment.add({&parent_, row});
    Series& baseline =
        experiment.add(against ? Arm{&tree_, against->row, against->settings} : Arm{&parent_, row});
    Series& candidate = experiment.add({&tree_, row, settings});
    if (requirement.metric == instructions_metric) {
      candidate.counts_instructions = true;
      if (requirement.measure != Measure::value) baseline.counts_instructions = true;
    }
    return {candidate, baseline};
  }

  const Objective& objective_;
  const Worker& parent_;
  const Worker& tree_;
  std::optional<StealLimit> steal_limit_;
  std::list<Experiment> experiments_;
  Report report_;
  bool sound_ = true;
};

// The commit that the working tree is exactly, if there is one. Evidence that awaits its commit
// does not stand in the way of more.
std::optional<std::string> clean_commit(const Repository& repository, const fs::path& evidence) {
  return repository.is_clean(evidence) ? std::optional(repository.resolve("HEAD")) : std::nullopt;
}

void add_heading(Report& report, const Objective& objective) {
  std::vector<Check> passed = report.checks;
  std::erase_if(passed, [](const Check& check) { return check.verdict != Verdict::pass; });
  report.text = fmt::format("{}\n\n{}\n{}", objective.title, print_checks(passed), report.text);
}

}  // namespace

Report gate(const GateRequest& request) {
  const Json json = read_json(request.objective);
  const Objective objective = parse_objective(Field(json, request.objective.string()));
  const fs::path path = fs::canonical(request.objective);
  const Repository repository(path.parent_path());
  const fs::path file = fs::relative(path, repository.root());
  require_provenance(repository, file, json, objective.parent);

  const fs::path evidence_folder = file.parent_path() / "evidence";
  const std::optional<std::string> commit = clean_commit(repository, evidence_folder);
  const Builder builder(repository, request.cache);
  const Worker tree = builder.build_working_tree();
  const Worker parent = builder.build_commit(objective.parent);

  Hearing hearing(objective, parent, tree, request.statistics);
  const Names rows = rows_to_run(request, objective, tree);
  const std::size_t pairs = request.pairs.value_or(objective.pairs);
  for (const std::string& row : rows) hearing.hear_row(row, pairs);

  Report report = hearing.report();
  report.json["objective_commit"] = repository.commits_that_touch(file).front();
  add_heading(report, objective);
  const auto withhold_evidence = [&](std::string_view cause) {
    report.text += fmt::format("no evidence was written: {}\n", cause);
    report.json["evidence"] = nullptr;
    return report;
  };
  if (rows != objective.rows() || pairs != objective.pairs) {
    report.checks.push_back({Verdict::vacuous, "", "objective", "only a full run can meet it"});
    return withhold_evidence("the run was partial");
  }
  if (!hearing.sound()) return withhold_evidence("a checksum changed, or a run had a fault");
  if (!commit || commit != clean_commit(repository, evidence_folder)) {
    return withhold_evidence("the working tree was not one clean commit throughout");
  }

  const fs::path written = write_evidence(
      {file.stem(), json, *commit, tree.catalogue().compiler, report, hearing.experiments()},
      repository.root() / evidence_folder);
  const std::string evidence = evidence_folder / written.filename();
  report.text += fmt::format("evidence: {}\n", evidence);
  report.json["evidence"] = evidence;
  return report;
}

}  // namespace midden::bench
