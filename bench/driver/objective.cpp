#include "bench/driver/objective.h"

#include <fmt/format.h>

#include <algorithm>

#include "bench/driver/catalogue.h"
#include "bench/driver/stolen_time.h"

namespace midden::bench {
namespace {

constexpr double max_noise = 0.5;

std::string parse_parent(const Field& field) {
  std::string hash = field.text();
  field.expect(hash.size() == 40 && hash.find_first_not_of("0123456789abcdef") == std::string::npos,
               "all 40 digits of a commit's hash, as `git rev-parse` prints them");
  return hash;
}

std::optional<std::chrono::milliseconds> parse_max_stolen(const Field& root) {
  const auto field = root.find("max_stolen_ms");
  if (!field) return std::nullopt;
  return std::chrono::milliseconds(field->count_from(0, max_steal_limit_ms));
}

Measure parse_measure(const Field& field) {
  for (std::size_t i = 0; i != measure_names.size(); ++i) {
    if (field.text() == measure_names.at(i)) return static_cast<Measure>(i);
  }
  field.reject(fmt::format("expected one of {}", fmt::join(measure_names, ", ")));
}

Threshold parse_threshold(const Field& entry) {
  std::vector<Threshold> given;
  for (std::size_t i = 0; i != relation_names.size(); ++i) {
    if (const auto bound = entry.find(relation_names.at(i))) {
      given.push_back({static_cast<Relation>(i), bound->number()});
    }
  }
  if (given.size() == 1) return given.front();
  entry.reject(fmt::format("expected exactly one of {}", fmt::join(relation_names, ", ")));
}

Names parse_settings(const Field& entry) {
  const auto settings = entry.find("settings");
  return settings ? settings->assignments() : Names();
}

Variant parse_against(const Field& against, const std::string& own_row) {
  against.allow_only({"row", "settings"});
  const auto row = against.find("row");
  return {row ? row->text() : own_row, parse_settings(against)};
}

// Turns the entries of the three lists into requirements: one for each row and metric.
class RequirementReader {
 public:
  explicit RequirementReader(const Field& root) : noise_(root["noise"].number_from(0, max_noise)) {
    for (const Field& entry : root["checks"].elements()) read_check(entry);
    root["checks"].expect(!requirements_.empty(), "at least one check");
    for (const Field& entry : root["non_regression"].elements()) read_non_regression(entry);
    for (const Field& entry : root["probes"].elements()) read_probes(entry);
  }

  const std::vector<Requirement>& requirements() const { return requirements_; }

 private:
  void read_check(const Field& entry) {
    entry.allow_only({"why", "rows", "metrics", "measure", "at_most", "at_least", "below", "above",
                      "noise", "settings", "against"});
    const Measure measure = parse_measure(entry["measure"]);
    if (measure == Measure::value && entry.find("against")) {
      entry["against"].reject("a value is compared with nothing; measure a ratio or a difference");
    }
    expand(entry, entry["metrics"].names(),
           {.measure = measure, .threshold = parse_threshold(entry)});
  }

  void read_non_regression(const Field& entry) {
    entry.allow_only({"why", "rows", "metrics", "noise"});
    for (const std::string& metric : entry["metrics"].names()) {
      const bool more_is_better = metric == "throughput" || metric == "bytes_promoted_in_place" ||
                                  metric.starts_with(probe_prefix);
      if (!more_is_better) continue;
      entry["metrics"].reject(
          fmt::format("less {} is no better; bound it under \"checks\", with at_least", metric));
    }
    expand(entry, entry["metrics"].names(),
           {.section = Section::non_regression,
            .measure = Measure::ratio,
            .threshold = {Relation::at_most, 1}});
  }

  void read_probes(const Field& entry) {
    entry.allow_only({"why", "rows", "must_fire", "settings"});
    Names metrics = entry["must_fire"].names();
    for (std::string& name : metrics) name.insert(0, probe_prefix);
    expand(entry, metrics, {.section = Section::probes, .threshold = {Relation::at_least, 1}});
  }

  void expand(const Field& entry, const Names& metrics, Requirement requirement) {
    if (const auto why = entry.find("why")) requirement.why = why->text();
    const auto noise = entry.find("noise");
    requirement.noise = noise ? noise->number_from(0, max_noise) : noise_;

    for (const std::string& row : entry["rows"].names()) {
      requirement.subject = {row, parse_settings(entry)};
      if (const auto against = entry.find("against")) {
        requirement.against = parse_against(*against, row);
        against->expect(requirement.against != requirement.subject,
                        "a row or settings other than the check's own");
      }
      for (const std::string& metric : metrics) {
        requirement.metric = metric;
        requirements_.push_back(requirement);
      }
    }
  }

  double noise_;
  std::vector<Requirement> requirements_;
};

}  // namespace

Names Objective::rows() const {
  Names all;
  for (const Requirement& requirement : requirements) {
    const std::string& row = requirement.subject.row;
    if (std::ranges::count(all, row) == 0) all.push_back(row);
  }
  return all;
}

Objective parse_objective(const Field& root) {
  root.expect_format("midden-objective", 1);
  root.allow_only({"format", "format_version", "title", "parent", "pairs", "confidence", "noise",
                   "max_stolen_ms", "checks", "non_regression", "probes"});
  const auto confidence = root.find("confidence");
  return {.title = root["title"].text(),
          .parent = parse_parent(root["parent"]),
          .pairs = root["pairs"].count_from(min_pairs, max_pairs),
          .confidence = confidence ? confidence->number_from(0.8, 0.9999) : default_confidence,
          .max_stolen = parse_max_stolen(root),
          .requirements = RequirementReader(root).requirements()};
}

std::string print_demand(const Requirement& requirement) {
  if (requirement.section == Section::probes) return "fires in every run";
  const auto [relation, bound] = requirement.threshold;
  return fmt::format("{} {} {:.15g}",
                     measure_names.at(static_cast<std::size_t>(requirement.measure)),
                     relation_names.at(static_cast<std::size_t>(relation)), bound);
}

}  // namespace midden::bench
