#include "bench/driver/experiment.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "bench/driver/statistics.h"
#include "bench/driver/text.h"
#include "support/progress.h"
#include "support/wording.h"

namespace midden::bench {
namespace {

// On a host that is never quiet, the last try counts, and its noise widens the interval.
constexpr std::size_t max_tries = 4;

std::vector<Sample> every_sample(const Series& series) {
  std::vector<Sample> all = series.samples;
  all.insert(all.end(), series.set_aside.begin(), series.set_aside.end());
  return all;
}

std::set<std::string> in_any_sample(const Series& series, Names Sample::* list) {
  std::set<std::string> all;
  for (const Sample& sample : every_sample(series)) {
    all.insert((sample.*list).begin(), (sample.*list).end());
  }
  return all;
}

std::optional<std::string> checksum_mismatch(const Series& series, const Series& reference) {
  const std::string& expected = reference.samples.front().checksum;
  for (const Sample& sample : every_sample(series)) {
    if (sample.checksum == expected) continue;
    return fmt::format("{} gave {}, but {} gave {}", series.arm.label(), sample.checksum,
                       reference.arm.label(), expected);
  }
  return std::nullopt;
}

}  // namespace

std::string Arm::label() const {
  return fmt::format("{}{}{}", worker->name(), settings.empty() ? "" : " ",
                     fmt::join(settings, " "));
}

std::optional<std::vector<double>> Series::values_of(const std::string& metric) const {
  if (metric == instructions_metric && instructions) {
    return std::vector(samples.size(), *instructions);
  }
  std::vector<double> values;
  for (const Sample& sample : samples) {
    if (!sample.values.contains(metric)) return std::nullopt;
    values.push_back(sample.values.at(metric));
  }
  return values;
}

std::optional<double> Series::median(const std::string& metric) const {
  const auto values = values_of(metric);
  return values ? std::optional(median_of(*values)) : std::nullopt;
}

std::string Series::print_median(const std::string& metric) const {
  const std::optional<double> value = median(metric);
  return value ? print_amount(*value, arm.worker->catalogue().unit_of(metric)) : "-";
}

Series& Experiment::add(const Arm& arm) {
  const auto known = std::ranges::find(series_, arm, &Series::arm);
  return known != series_.end() ? *known : series_.emplace_back(arm);
}

void Experiment::run(std::size_t rounds, WarmUp warm_up) {
  ProgressLine progress;
  std::vector<Series*> order;
  for (Series& series : series_) order.push_back(&series);

  for (std::size_t round = warm_up == WarmUp::once ? 0 : 1; round <= rounds; ++round) {
    for (Series* const series : order) {
      const Arm& arm = series->arm;
      progress.show(fmt::format("{}: round {} of {}", arm.row, round, rounds));
      if (round == 0) {
        arm.worker->run(arm.row, arm.settings);
      } else {
        series->samples.push_back(run_undisturbed(*series));
      }
    }
    std::ranges::reverse(order);
  }
  for (Series& series : series_) {
    if (!series.counts_instructions) continue;
    const Arm& arm = series.arm;
    progress.show(fmt::format("{}: counting the instructions of {}", arm.row, arm.label()));
    series.instructions = arm.worker->count_instructions(arm.row, arm.settings);
  }
}

// The choice never looks at a run's figures, and is the same for every arm.
Sample Experiment::run_undisturbed(Series& series) const {
  const Arm& arm = series.arm;
  for (std::size_t tries = 1; steal_limit_ && tries != max_tries; ++tries) {
    const std::chrono::milliseconds before = stolen_time(steal_limit_->statistics);
    Sample sample = arm.worker->run(arm.row, arm.settings);
    if (stolen_time(steal_limit_->statistics) - before <= steal_limit_->per_run) return sample;
    series.set_aside.push_back(std::move(sample));
  }
  return arm.worker->run(arm.row, arm.settings);
}

void Experiment::report_set_aside(Report& report) const {
  for (const Series& series : series_) {
    if (series.set_aside.empty()) continue;
    const Arm& arm = series.arm;
    const std::size_t runs = series.set_aside.size();
    report.json["set_aside"].push_back({{"row", arm.row}, {"side", arm.label()}, {"runs", runs}});
    report.text += fmt::format("{}, {}: {} made again, for the time that the host stole\n", arm.row,
                               arm.label(), counted(runs, "run"));
  }
}

std::vector<Check> Experiment::flaws() const {
  std::vector<Check> found;
  for (const Series& series : series_) {
    const Arm& arm = series.arm;
    const Series& first_of_row =
        *std::ranges::find(series_, arm.row, [](const Series& other) { return other.arm.row; });
    if (const auto mismatch = checksum_mismatch(series, first_of_row)) {
      found.push_back({Verdict::fail, arm.row, "checksum", *mismatch});
    }
    for (const std::string& fault : in_any_sample(series, &Sample::faults)) {
      found.push_back({Verdict::fail, arm.row, "fault", fmt::format("{}: {}", arm.label(), fault)});
    }
    for (const std::string& claim : in_any_sample(series, &Sample::unmet)) {
      found.push_back({Verdict::vacuous, arm.row, "subject",
                       fmt::format("{}: it did not happen that {}", arm.label(), claim)});
    }
  }
  return found;
}

}  // namespace midden::bench
