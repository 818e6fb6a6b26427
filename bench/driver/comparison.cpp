#include "bench/driver/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bench/driver/text.h"

namespace midden::bench {
namespace {

struct PhaseChange {
  std::string metric;
  Comparison comparison;

  // In milliseconds. Zero if it may be noise.
  double proven_size() const {
    return comparison.difference.covers(0) ? 0 : std::abs(comparison.difference.value);
  }
};

std::vector<PhaseChange> phase_changes(Pairing sides, double confidence) {
  const std::vector<MetricInfo>& metrics = sides.candidate.arm.worker->catalogue().metrics;
  const auto phases = std::ranges::count(metrics, true, &MetricInfo::phase);
  const double each = confidence_of_each(confidence, static_cast<std::size_t>(phases));
  std::vector<PhaseChange> changes;
  for (const MetricInfo& metric : metrics) {
    if (!metric.phase) continue;
    if (const auto comparison = compare_on(sides, metric.name, each)) {
      changes.push_back({metric.name, *comparison});
    }
  }
  return changes;
}

}  // namespace

std::optional<Comparison> compare_on(Pairing sides, const std::string& metric, double confidence) {
  const auto candidate = sides.candidate.values_of(metric);
  const auto baseline = sides.baseline.values_of(metric);
  if (!candidate || !baseline) return std::nullopt;
  return Comparison{median_of(*candidate), median_of(*baseline),
                    estimate_ratio(*candidate, *baseline, confidence),
                    estimate_difference(*candidate, *baseline, confidence)};
}

std::string explain_unmeasured(Pairing sides, const std::string& metric) {
  const Series& lacking = sides.candidate.values_of(metric) ? sides.baseline : sides.candidate;
  return "unmeasured in " + lacking.arm.label();
}

Json json_of(const Estimate& estimate) {
  return {{"value", json_number(estimate.value)},
          {"low", json_number(estimate.low)},
          {"high", json_number(estimate.high)}};
}

Json json_of(const Comparison& comparison) {
  return {{"candidate_median", json_number(comparison.candidate)},
          {"baseline_median", json_number(comparison.baseline)},
          {"ratio", json_of(comparison.ratio)},
          {"difference", json_of(comparison.difference)}};
}

void report_phases(Report& report, Pairing sides, double confidence) {
  const std::vector<PhaseChange> changes = phase_changes(sides, confidence);
  Json entry = {{"row", sides.candidate.arm.row},
                {"candidate", sides.candidate.arm.label()},
                {"baseline", sides.baseline.arm.label()},
                {"responsible", nullptr}};
  double total_ms = 0;
  for (const PhaseChange& change : changes) {
    entry["changes"][change.metric] = json_of(change.comparison);
    total_ms += change.comparison.difference.value;
  }

  std::string finding = "no phase changed beyond the noise";
  const auto biggest = std::ranges::max_element(changes, {}, &PhaseChange::proven_size);
  if (biggest != changes.end() && biggest->proven_size() != 0) {
    entry["responsible"] = biggest->metric;
    finding = fmt::format("{} changed most, by {}; all pauses by {}", biggest->metric,
                          print_estimate(biggest->comparison.difference, "ms"),
                          print_amount(total_ms, "ms"));
  }
  report.json["phases"].push_back(entry);
  report.text += fmt::format("{}, {} against {}: {}\n", sides.candidate.arm.row,
                             sides.candidate.arm.label(), sides.baseline.arm.label(), finding);
}

}  // namespace midden::bench
