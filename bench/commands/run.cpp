#include <algorithm>

#include "bench/commands/commands.h"
#include "bench/driver/experiment.h"
#include "bench/driver/text.h"

namespace midden::bench {
namespace {

Names columns_for(const RunRequest& request) {
  Names metrics = request.metrics;
  if (metrics.empty()) {
    metrics = {"wall_ms", "collector_cpu_ms", "first_pause_ms", "p50_pause_ms",  "max_pause_ms",
               "minors",  "majors",           "bytes_copied",   "peak_rss_bytes"};
  }
  if (request.instructions) metrics.emplace_back(instructions_metric);
  return metrics;
}

// Medians, and null for what was not measured.
Json json_of_row(const Series& series) {
  Json row = {{"name", series.arm.row}, {"checksum", series.samples.front().checksum}};
  for (const MetricInfo& metric : series.arm.worker->catalogue().metrics) {
    const std::optional<double> median = series.median(metric.name);
    const std::optional<std::string> probe = probe_in(metric.name);
    Json& place = probe ? row["probes"][*probe] : row[metric.name];
    if (median) place = json_number(*median);
  }
  return row;
}

Names cells_of_row(const Series& series, const Names& metrics) {
  Names cells{series.arm.row, series.samples.front().checksum};
  for (const std::string& metric : metrics) cells.push_back(series.print_median(metric));
  return cells;
}

}  // namespace

Report run_rows(const RunRequest& request) {
  const Worker worker = Worker::installed();
  const Names metrics = columns_for(request);
  worker.catalogue().require_metrics(metrics);

  Report report;
  report.json["rows"] = Json::array();
  Table table{{"row", "checksum"}};
  table.front().insert(table.front().end(), metrics.begin(), metrics.end());
  for (const std::string& row : worker.catalogue().select_rows(request.rows)) {
    Experiment experiment;
    Series& series = experiment.add({&worker, row, request.settings});
    series.counts_instructions = std::ranges::count(metrics, instructions_metric) != 0;
    try {
      experiment.run(request.repeats, request.repeats > 1 ? WarmUp::once : WarmUp::none);
    } catch (const RowFailure& failure) {
      report.checks.push_back(failure.check());
      continue;
    }

    const std::vector<Check> flaws = experiment.flaws();
    report.add(flaws);
    if (flaws.empty()) report.checks.push_back({Verdict::pass, row, "subject", "it happened"});
    report.json["rows"].push_back(json_of_row(series));
    table.push_back(cells_of_row(series, metrics));
  }
  report.text = print_table(table);
  return report;
}

}  // namespace midden::bench
