// midden-bench run: measures rows of this build.

#include <algorithm>

#include "bench/commands/commands.h"

namespace midden::bench {
namespace {

// Lists the median of every metric, with null for one that was not measured.
Json medians_of(const Series& series) {
  Json row = {{"name", series.row}, {"checksum", series.checksum()}};
  for (const MetricInfo& metric : series.catalogue().metrics) {
    const std::optional<std::string> probe = probe_in(metric.name);
    (probe ? row["probes"][*probe] : row[metric.name]) = series.median(metric.name);
  }
  return row;
}

}  // namespace

Report run_rows(const RunRequest& request) {
  const Worker worker = Worker::installed();
  Names metrics = request.metrics;
  if (request.instructions) metrics.emplace_back(instructions_metric);
  worker.catalogue.require_metrics(metrics);
  const WarmUp warm_up = request.repeats > 1 ? WarmUp::once : WarmUp::none;

  Report report{.json = {{"rows", Json::array()}}};
  Table table{{"row", "checksum"}};
  table.front().insert(table.front().end(), metrics.begin(), metrics.end());
  for (const std::string& row : worker.catalogue.select_rows(request.rows)) {
    try {
      Experiment experiment;
      Series& series = experiment.add({&worker, row, request.settings});
      series.counts_instructions = std::ranges::count(metrics, instructions_metric) != 0;
      if (experiment.run(request.repeats, warm_up, report) == Verdict::pass) {
        report.checks.push_back({Verdict::pass, row, "subject", "it happened"});
      }
      report.json["rows"].push_back(medians_of(series));
      Names& cells = table.emplace_back(Names{row, series.checksum()});
      for (const std::string& metric : metrics) cells.push_back(series.print_median(metric));
    } catch (const RowFailure& failure) {
      report.checks.push_back(failure.check);
    }
  }
  report.text = print_table(table);
  return report;
}

}  // namespace midden::bench
