#include <fmt/format.h>

#include <algorithm>

#include "bench/commands/commands.h"
#include "bench/driver/judgement.h"
#include "bench/driver/text.h"

namespace midden::bench {
namespace {

std::string print_variant(const Variant& variant) {
  Names words = variant.settings;
  words.insert(words.begin(), variant.row);
  return fmt::format("{}", fmt::join(words, " "));
}

std::string print_baseline(const Requirement& requirement) {
  if (requirement.measure == Measure::value) return "";
  return "against " + (requirement.against ? print_variant(*requirement.against) : "the parent");
}

std::string print_steal_limit(const Objective& objective) {
  if (!objective.max_stolen) return "";
  return fmt::format(", with at most {} ms stolen from a run", objective.max_stolen->count());
}

std::optional<Check> find_unknown_name(const Requirement& requirement, const Catalogue& catalogue) {
  const auto lacking = [&](std::string_view name) {
    return Check{Verdict::vacuous, requirement.subject.row, requirement.metric,
                 fmt::format("this build has no '{}'", name)};
  };
  for (const Variant& side :
       {requirement.subject, requirement.against.value_or(requirement.subject)}) {
    if (catalogue.find_row(side.row) == nullptr) return lacking(side.row);
    for (const std::string& assignment : side.settings) {
      const std::string name = assignment.substr(0, assignment.find('='));
      if (std::ranges::count(catalogue.settings, name) == 0) return lacking(name);
    }
  }
  if (catalogue.find_metric(requirement.metric) == nullptr) return lacking(requirement.metric);
  return std::nullopt;
}

}  // namespace

Report explain_objective(const std::filesystem::path& path) {
  const Json json = read_json(path);
  const Objective objective = parse_objective(Field(json, path.string()));
  const Worker worker = Worker::installed();

  Report report{
      .disclaimer =
          "This build knows every name. Nothing was measured: `midden-bench gate` does that."};
  Table table;
  for (const Requirement& written : objective.requirements) {
    const Requirement requirement = with_tolerance(written, worker.catalogue());
    table.push_back({print_variant(requirement.subject), requirement.metric,
                     print_demand(requirement), print_baseline(requirement)});
    if (const auto unknown = find_unknown_name(requirement, worker.catalogue())) {
      report.checks.push_back(*unknown);
    }
  }
  report.text = fmt::format("{}\nparent {}, {} pairs{}.\n\n{}", objective.title, objective.parent,
                            objective.pairs, print_steal_limit(objective), print_table(table));
  return report;
}

}  // namespace midden::bench
