#include "fuzz/campaign/summary_text.h"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "fuzz/campaign/duration.h"
#include "repro/report/report.h"

namespace midden::fuzz {
namespace {

constexpr std::size_t line_width = 80;

std::string with_commas(std::uint64_t number) {
  std::string text = std::to_string(number);
  for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, ",");
  return text;
}

std::uint64_t rate_of(const Tally& tally) {
  return static_cast<std::uint64_t>(std::llround(tally.collections_per_core_second()));
}

std::string elapsed_of(const Summary& summary) {
  return print_duration(std::chrono::floor<std::chrono::seconds>(summary.elapsed));
}

std::vector<std::string_view> silent_probes(const Tally& tally) {
  std::vector<std::string_view> names;
  for (const ProbeInfo& info : probe_table) {
    if (tally.probes[info.probe] == 0) names.push_back(info.name);
  }
  return names;
}

struct Row {
  std::string_view label;
  std::uint64_t (*value)(const Tally&);
};

constexpr auto rows = std::to_array<Row>({
    {"scenarios", [](const Tally& t) { return t.scenarios; }},
    {"collections", [](const Tally& t) { return t.exercise.collections(); }},
    {"  minor", [](const Tally& t) { return t.exercise.minors; }},
    {"  major", [](const Tally& t) { return t.exercise.majors; }},
    {"    that compacted", [](const Tally& t) { return t.exercise.compactions; }},
    {"  a second, per core", rate_of},
    {"objects moved", [](const Tally& t) { return t.exercise.objects_moved; }},
    {"objects checked", [](const Tally& t) { return t.exercise.objects_checked; }},
    {"thread switches in pauses", [](const Tally& t) { return t.exercise.switches_in_pauses; }},
});

std::string describe_exercise(const Summary& summary) {
  const auto line = [&](std::string_view label, auto cell_of, const std::string& total) {
    std::string text = fmt::format("{:<26}", label);
    for (const TargetSummary& target : summary.targets)
      text += fmt::format("{:>17}", cell_of(target));
    return summary.targets.size() > 1 ? fmt::format("{}{:>17}\n", text, total) : text + '\n';
  };
  std::string table = line("", [](const TargetSummary& t) { return name_of(t.target); }, "total");
  for (const Row& row : rows) {
    table += line(
        row.label, [&](const TargetSummary& t) { return with_commas(row.value(t.tally)); },
        with_commas(row.value(summary.total())));
  }
  return table;
}

std::string describe_probes(const Tally& total) {
  const std::vector<std::string_view> silent = silent_probes(total);
  if (silent.empty()) return fmt::format("All {} probes fired.\n", probe_table.size());
  std::string text = fmt::format("{} of {} probes never fired:", silent.size(), probe_table.size());
  std::size_t column = line_width;
  for (const std::string_view name : silent) {
    if (column + 1 + name.size() > line_width) {
      text += "\n ";
      column = 1;
    }
    text += fmt::format(" {}", name);
    column += 1 + name.size();
  }
  return text + '\n';
}

std::string describe_bug(const Bug& bug) {
  std::string text =
      fmt::format("{}  found by {} after {:.1f} s, and seen {}", bug.report, name_of(bug.target),
                  bug.found_after.count(), repro::counted(bug.count, "time"));
  if (bug.original_steps && bug.minimized_steps) {
    text += fmt::format("; minimised from {} to {}", *bug.original_steps,
                        repro::counted(*bug.minimized_steps, "step"));
  }
  return text + "\n\n";
}

std::string describe_verdict(const Summary& summary) {
  if (!summary.bugs.empty()) return "FAIL: " + repro::counted(summary.bugs.size(), "finding");
  for (const TargetSummary& target : summary.targets) {
    if (const auto shortfall = target.shortfall()) {
      return fmt::format("VACUOUS: {} {}", name_of(target.target), *shortfall);
    }
  }
  return "PASS: no findings";
}

}  // namespace

std::string describe_progress(const Summary& summary, const Plan& plan) {
  const Tally total = summary.total();
  return fmt::format("{}{}  {} collections ({}/s/core)  {}/{} probes  {}", elapsed_of(summary),
                     plan.time ? " of " + print_duration(*plan.time) : "",
                     with_commas(total.exercise.collections()), with_commas(rate_of(total)),
                     probe_table.size() - silent_probes(total).size(), probe_table.size(),
                     repro::counted(summary.bugs.size(), "finding"));
}

std::string describe_summary(const Summary& summary) {
  std::string text;
  for (const Bug& bug : summary.bugs) text += describe_bug(bug);
  return text + fmt::format("{}\n{}{} in {}{}  ({})\n", describe_exercise(summary),
                            describe_probes(summary.total()), describe_verdict(summary),
                            elapsed_of(summary),
                            summary.state == State::interrupted ? ", when interrupted" : "",
                            summary.folder.string());
}

}  // namespace midden::fuzz
