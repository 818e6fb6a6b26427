#include "bench/driver/judgement.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bench/driver/text.h"

namespace midden::bench {
namespace {

// What a requirement's threshold is held against.
struct Reading {
  Estimate estimate;
  std::string unit;
  double noise_scale;  // what the allowed noise is a share of
  std::string context{};
  Json figures = Json::object();
};

std::optional<Reading> read_value(const Requirement& requirement, const Series& series,
                                  double confidence) {
  const auto values = series.values_of(requirement.metric);
  const MetricInfo* const metric = series.arm.worker->catalogue().find_metric(requirement.metric);
  if (!values || metric == nullptr) return std::nullopt;

  // A bound on a counter holds in every run, even where threads make the counter vary.
  const auto [least, most] = std::ranges::minmax(*values);
  const Estimate worst_run = Estimate::exactly(requirement.threshold.is_upper() ? most : least);
  return Reading{metric->deterministic ? worst_run : estimate_mean(*values, confidence),
                 metric->unit, requirement.threshold.bound};
}

std::optional<Reading> read_change(const Requirement& requirement, Pairing sides,
                                   double confidence) {
  const auto comparison = compare_on(sides, requirement.metric, confidence);
  if (!comparison) return std::nullopt;

  const std::string unit = sides.candidate.arm.worker->catalogue().unit_of(requirement.metric);
  Reading reading = requirement.measure == Measure::ratio
                        ? Reading{comparison->ratio, "ratio", requirement.threshold.bound}
                        : Reading{comparison->difference, unit, comparison->baseline};
  reading.context = fmt::format("  ({} -> {})", print_amount(comparison->baseline, unit),
                                print_amount(comparison->candidate, unit));
  reading.figures = json_of(*comparison);
  reading.figures["baseline"] = sides.baseline.arm.label();
  return reading;
}

}  // namespace

Requirement with_tolerance(Requirement requirement, const Catalogue& catalogue) {
  if (requirement.section == Section::non_regression &&
      !catalogue.is_exact(requirement.subject.row, requirement.metric)) {
    requirement.threshold.bound += requirement.noise;
  }
  return requirement;
}

Check judge(const Requirement& requirement, Pairing sides, double confidence) {
  const std::string demand = print_demand(requirement);
  Check check{Verdict::vacuous, requirement.subject.row, requirement.metric, ""};
  check.figures = {
      {"demand", demand}, {"why", requirement.why}, {"candidate", sides.candidate.arm.label()}};

  const std::optional<Reading> reading = requirement.measure == Measure::value
                                             ? read_value(requirement, sides.candidate, confidence)
                                             : read_change(requirement, sides, confidence);
  if (!reading) {
    check.detail = fmt::format("{}: {}", demand, explain_unmeasured(sides, requirement.metric));
    return check;
  }

  const double allowance = requirement.noise * std::abs(reading->noise_scale);
  check.verdict = requirement.threshold.judge(reading->estimate, allowance);
  check.detail =
      fmt::format("{}: {}{}{}", demand, print_estimate(reading->estimate, reading->unit),
                  reading->context, check.verdict == Verdict::vacuous ? "; too noisy to tell" : "");
  check.figures["measured"] = json_of(reading->estimate);
  check.figures.update(reading->figures);
  // A silent probe shows that the figures are not of what they were meant to be of.
  if (requirement.section == Section::probes && check.verdict == Verdict::fail) {
    check.verdict = Verdict::vacuous;
  }
  return check;
}

}  // namespace midden::bench
