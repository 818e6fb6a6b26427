#include "bench/driver/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace midden::bench {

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
  return "unmeasured in " + lacking.label();
}

void report_phases(Report& report, Pairing sides, double confidence) {
  std::vector<MetricInfo> phases = sides.candidate.catalogue().metrics;
  std::erase_if(phases, std::not_fn(&MetricInfo::phase));

  Json entry = {{"row", sides.candidate.row},
                {"candidate", sides.candidate.label()},
                {"baseline", sides.baseline.label()},
                {"responsible", nullptr}};
  double total_ms = 0;
  Estimate biggest;
  for (const MetricInfo& phase : phases) {
    const auto change =
        compare_on(sides, phase.name, confidence_of_each(confidence, phases.size()));
    if (!change) continue;
    entry["changes"][phase.name] = *change;
    const Estimate& difference = change->difference;
    total_ms += difference.value;
    if (!difference.covers(0) && std::abs(difference.value) > std::abs(biggest.value)) {
      biggest = difference;
      entry["responsible"] = phase.name;
    }
  }

  std::string finding = "no phase changed beyond the noise";
  if (const auto responsible = entry["responsible"].get<std::optional<std::string>>()) {
    finding = fmt::format("{} changed most, by {}; all pauses by {}", *responsible,
                          print_estimate(biggest, "ms"), print_amount(total_ms, "ms"));
  }
  report.json["phases"].push_back(entry);
  report.text += fmt::format("{}, {} against {}: {}\n", sides.candidate.row,
                             sides.candidate.label(), sides.baseline.label(), finding);
}

}  // namespace midden::bench
