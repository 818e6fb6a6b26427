#include <fmt/format.h>

#include <algorithm>
#include <sstream>
#include <stdexcept>

#include "bench/commands/commands.h"
#include "bench/driver/builder.h"
#include "bench/driver/comparison.h"
#include "bench/driver/text.h"

namespace midden::bench {
namespace {

// Two builds of one source differ by this much in RSS or instructions, and do so in every run.
constexpr double least_real_change = 0.01;

Names metrics_to_compare(const CompareRequest& request) {
  Names metrics = request.metrics;
  if (metrics.empty()) {
    metrics = {"wall_ms",      "first_pause_ms", "minor_pause_ms", "major_pause_ms",
               "max_pause_ms", "minors",         "majors",         "peak_rss_bytes"};
  }
  if (request.instructions) metrics.emplace_back(instructions_metric);
  return metrics;
}

// The working tree's settings: one list for each value that is swept.
std::vector<Names> swept_settings(const CompareRequest& request) {
  if (!request.sweep) return {request.settings};
  std::istringstream words(*request.sweep);
  std::string name;
  std::getline(words, name, '=');
  std::vector<Names> variants;
  for (std::string value; std::getline(words, value, ',');) {
    variants.push_back(request.settings);
    variants.back().push_back(fmt::format("{}={}", name, value));
  }
  if (!variants.empty()) return variants;
  throw std::runtime_error(fmt::format("--sweep: expected NAME=A,B,C, found '{}'", *request.sweep));
}

std::string change_in(const Estimate& ratio, double margin) {
  if (ratio.high < 1 - margin) return "lower";
  return ratio.low > 1 + margin ? "higher" : "none";
}

// Collects the comparisons of every row. The first arm is the baseline of all the others.
class PriceList {
 public:
  PriceList(const Catalogue& catalogue, Names rows, std::vector<Arm> arms,
            const CompareRequest& request)
      : catalogue_(catalogue),
        rows_(std::move(rows)),
        arms_(std::move(arms)),
        metrics_(metrics_to_compare(request)),
        unpriced_(request.metrics),
        steal_limit_(request.steal_limit) {}

  Report measure(std::size_t pairs) && {
    for (const std::string& row : rows_) measure_row(row, pairs);
    for (const std::string& metric : unpriced_) {
      report_.checks.push_back({Verdict::vacuous, "", metric, "unmeasured on every row"});
    }
    report_.json["pairs"] = pairs;
    report_.json["confidence_of_each"] = confidence();
    report_.text = fmt::format(
        "Against {}, in {} pairs. With {:.0f}% confidence, all of the intervals hold.\n\n{}\n{}",
        arms_.front().label(), pairs, default_confidence * 100, print_table(table_), report_.text);
    return std::move(report_);
  }

 private:
  std::size_t pairings() const { return rows_.size() * (arms_.size() - 1); }

  // A big table at 95% a line would show differences between a commit and itself.
  double confidence() const {
    std::size_t noisy = 0;
    for (const std::string& row : rows_) {
      for (const std::string& metric : metrics_)
        noisy += catalogue_.is_exact(row, metric) ? 0U : 1U;
    }
    return confidence_of_each(default_confidence, noisy * (arms_.size() - 1));
  }

  void measure_row(const std::string& row, std::size_t pairs) {
    Experiment experiment(steal_limit_);
    for (Arm arm : arms_) {
      arm.row = row;
      experiment.add(arm).counts_instructions =
          std::ranges::count(metrics_, instructions_metric) != 0;
    }
    experiment.run(pairs, WarmUp::once);
    experiment.report_set_aside(report_);
    report_.add(experiment.flaws());

    const Series& baseline = experiment.series().front();
    for (const Series& candidate : experiment.series()) {
      if (&candidate == &baseline) continue;
      for (const std::string& metric : metrics_) price({candidate, baseline}, metric);
      report_phases(report_, {candidate, baseline},
                    confidence_of_each(default_confidence, pairings()));
    }
  }

  // A price is neither good nor bad, so its check passes. What is unmeasured has none.
  void price(Pairing sides, const std::string& metric) {
    const Arm& arm = sides.candidate.arm;
    const auto comparison = compare_on(sides, metric, confidence());
    if (!comparison) {
      table_.push_back({arm.row, arm.label(), metric, "-", "-", "-", "unmeasured"});
      return;
    }
    std::erase(unpriced_, metric);
    const std::string unit = catalogue_.unit_of(metric);
    const std::string ratio = print_estimate(comparison->ratio, "ratio");
    const double margin = catalogue_.is_exact(arm.row, metric) ? 0 : least_real_change;
    const std::string change = change_in(comparison->ratio, margin);
    table_.push_back({arm.row, arm.label(), metric, print_amount(comparison->baseline, unit),
                      print_amount(comparison->candidate, unit), ratio,
                      change == "none" ? "" : change});

    Json figures = {
        {"change", change}, {"candidate", arm.label()}, {"baseline", sides.baseline.arm.label()}};
    figures.update(json_of(*comparison));
    report_.checks.push_back({Verdict::pass, arm.row, metric, "ratio " + ratio, figures});
  }

  const Catalogue& catalogue_;
  Names rows_;
  std::vector<Arm> arms_;
  Names metrics_;
  Names unpriced_;  // of those that were asked for by name
  std::optional<StealLimit> steal_limit_;
  Report report_{.disclaimer = "No figure was held to a bound: `midden-bench gate` does that."};
  Table table_{{"row", "candidate", "metric", "before", "after", "ratio", "change"}};
};

}  // namespace

Report compare(const CompareRequest& request) {
  const std::vector<Names> variants = swept_settings(request);
  if (!request.revision && variants.size() < 2) {
    throw std::runtime_error("compare needs a revision, or --sweep with two values or more");
  }
  const Repository repository(std::filesystem::current_path());
  const std::optional<std::string> commit =
      request.revision ? std::optional(repository.resolve(*request.revision)) : std::nullopt;

  const Builder builder(repository, request.cache);
  const Worker tree = builder.build_working_tree();
  const Names rows = tree.catalogue().select_rows(request.rows);
  tree.catalogue().require_metrics(metrics_to_compare(request));

  std::optional<Worker> revision;
  std::vector<Arm> arms;
  if (commit) {
    revision = builder.build_commit(*commit);
    for (const std::string& row : rows) revision->require_row(row);
    arms.push_back({&*revision, ""});
  }
  for (const Names& settings : variants) arms.push_back({&tree, "", settings});
  return PriceList(tree.catalogue(), rows, arms, request).measure(request.pairs);
}

}  // namespace midden::bench
