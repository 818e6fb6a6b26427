#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "bench/commands/commands.h"
#include "bench/driver/experiment.h"
#include "bench/driver/pins.h"
#include "support/wording.h"

namespace midden::bench {
namespace {

Names rows_to_ratchet(const RatchetRequest& request, const Pins& pins, const Catalogue& catalogue) {
  Names names = request.rows;
  if (names.empty()) {
    for (const auto& [row, pin] : pins) names.push_back(row);
  }
  Names rows = catalogue.select_rows(names);
  const auto varies = [&](const std::string& row) {
    return !catalogue.find_row(row)->deterministic;
  };
  // A group may hold such rows. Only naming one is a mistake.
  for (const std::string& row : rows) {
    if (varies(row) && std::ranges::count(names, row) != 0) {
      throw std::runtime_error(row + " has several mutators, so its counters cannot be pinned");
    }
  }
  std::erase_if(rows, varies);
  return rows;
}

Check check_cost(const std::string& row, const std::string& metric, double pinned, double now) {
  const Json figures = {{"pinned", json_number(pinned)}, {"measured", json_number(now)}};
  const std::string detail = fmt::format("{:.0f}, pinned at {:.0f}", now, pinned);
  return {now <= pinned ? Verdict::pass : Verdict::fail, row, metric, detail, figures};
}

void check_row(Report& report, const std::string& row, const Footprint& pinned,
               const Footprint& now) {
  std::vector<Check>& checks = report.checks;
  checks.push_back({now.checksum == pinned.checksum ? Verdict::pass : Verdict::fail, row,
                    "checksum", fmt::format("{}, pinned as {}", now.checksum, pinned.checksum)});
  for (const auto& [metric, limit] : pinned.costs) {
    if (!now.costs.contains(metric)) {
      checks.push_back({Verdict::vacuous, row, metric, "pinned, but unmeasured"});
      continue;
    }
    checks.push_back(check_cost(row, metric, limit, now.costs.at(metric)));
    if (now.costs.at(metric) < limit) {
      report.text += fmt::format("{}: {} fell to {}\n", row, metric, checks.back().detail);
    }
  }
  for (const auto& [metric, value] : now.costs) {
    if (pinned.costs.contains(metric)) continue;
    checks.push_back({Verdict::vacuous, row, metric, "measured, but not pinned"});
  }
  for (const std::string& probe : pinned.probes) {
    if (now.probes.contains(probe)) continue;
    checks.push_back({Verdict::vacuous, row, probe_prefix + probe, "it no longer fires"});
  }
}

// Null if the runs were flawed, or did not agree; the report then says how.
std::optional<Footprint> take_footprint(Report& report, Arm arm, std::size_t runs) {
  // Which thread fills which block is a race.
  arm.settings.insert(arm.settings.begin(), "helpers=0");
  Experiment experiment;
  const Series& series = experiment.add(arm);
  experiment.run(runs, WarmUp::none);
  const std::vector<Check> flaws = experiment.flaws();
  report.add(flaws);
  if (!flaws.empty()) return std::nullopt;

  Footprint footprint = footprint_of(series.samples.front(), arm.worker->catalogue());
  if (footprint == footprint_of(series.samples.back(), arm.worker->catalogue())) return footprint;
  report.checks.push_back({Verdict::fail, arm.row, "counters", "two runs gave different ones"});
  return std::nullopt;
}

Report check_pins(const RatchetRequest& request, const Worker& worker) {
  const Pins pins = read_pins(request.file);
  Report report;
  for (const std::string& row : rows_to_ratchet(request, pins, worker.catalogue())) {
    if (!pins.contains(row)) {
      report.checks.push_back({Verdict::vacuous, row, "counters", "not pinned"});
    } else if (const auto now = take_footprint(report, {&worker, row, request.settings}, 1)) {
      check_row(report, row, pins.at(row).footprint, *now);
    }
  }
  if (report.verdict() != Verdict::pass || !report.text.empty()) {
    report.text += "To keep an intended change: midden-bench ratchet --pin --reason TEXT\n";
  }
  return report;
}

// What a new pin gives up is said aloud. A checksum is a row's result, so no reason excuses it.
void review_change(Report& report, const std::string& row, const Footprint& pinned,
                   const Footprint& now) {
  Report against_pins;
  check_row(against_pins, row, pinned, now);
  for (Check& check : against_pins.checks) {
    if (check.verdict == Verdict::pass) continue;
    if (check.metric == "checksum") {
      check.detail += "; if the row itself changed, delete its pin first";
      report.checks.push_back(check);
    } else {
      report.text += fmt::format("{}: {}: {}\n", row, check.metric, check.detail);
    }
  }
}

Report renew_pins(const RatchetRequest& request, const Worker& worker, const std::string& reason) {
  if (reason.find_first_not_of(" \t") == std::string::npos) {
    throw std::runtime_error("--reason: say why the counters changed");
  }
  Pins pins = std::filesystem::exists(request.file) ? read_pins(request.file) : Pins();
  Report report;
  std::size_t changed = 0;
  for (const std::string& row : rows_to_ratchet(request, pins, worker.catalogue())) {
    const std::optional<Footprint> now = take_footprint(report, {&worker, row}, 2);
    if (!now) continue;
    report.checks.push_back({Verdict::pass, row, "counters", "two runs agreed"});
    if (pins.contains(row) && pins.at(row).footprint == *now) continue;
    if (pins.contains(row)) review_change(report, row, pins.at(row).footprint, *now);
    pins[row] = {*now, reason};
    ++changed;
  }
  if (report.verdict() != Verdict::pass) {
    report.text = "nothing was pinned\n";
    return report;
  }
  write_pins(request.file, pins);
  report.text += fmt::format("{} changed in {}\n", counted(changed, "row"), request.file.string());
  return report;
}

}  // namespace

Report ratchet(const RatchetRequest& request) {
  const Worker worker = Worker::installed();
  return request.pin_reason ? renew_pins(request, worker, *request.pin_reason)
                            : check_pins(request, worker);
}

}  // namespace midden::bench
