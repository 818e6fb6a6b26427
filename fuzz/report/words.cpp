#include "fuzz/report/words.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "fuzz/report/text.h"
#include "repro/report/report.h"

namespace midden::fuzz {

std::string describe_verdict(const Summary& summary) {
  if (!summary.cases.empty()) {
    return "FAIL: " + counted(group_into_bugs(summary.cases).size(), "finding");
  }
  if (summary.unexamined != 0) {
    return fmt::format("FAIL: {} not yet examined", counted(summary.unexamined, "failure"));
  }
  std::vector<std::string> shortfalls;
  for (const LaneSummary& lane : summary.lanes()) {
    if (const auto shortfall = lane.shortfall()) {
      shortfalls.push_back(fmt::format("{} {}", name_of(lane.lane), *shortfall));
    }
  }
  if (!summary.missing_parts().empty()) shortfalls.emplace_back("a merge was cut short");
  if (summary.lanes().empty()) shortfalls.emplace_back("no lane has run");
  const std::string judge = repro::describe_judge(summary.judged());
  if (shortfalls.empty()) return "PASS: no findings" + (judge.empty() ? "" : ", " + judge + ",");
  return fmt::format("VACUOUS: {}", fmt::join(shortfalls, "; "));
}

std::string describe_soaking(const Tally& total) {
  const repro::Exercise& soaked = total.exercise;
  if (soaked.soaked_bytes == 0) return "";
  return fmt::format(
      "Soaks allocated {} GiB. {} could have broken the promise of footprint, {} of release and {} "
      "of work.",
      with_commas(soaked.soaked_bytes >> 30U), with_commas(soaked.footprint_trials),
      with_commas(soaked.release_trials), with_commas(soaked.work_trials));
}

std::string describe_span(const Summary& summary) {
  constexpr auto endings =
      std::to_array<std::string_view>({", and still running", "", ", when interrupted"});
  std::string span = fmt::format("in {}{}", in_words(summary.elapsed()),
                                 endings[static_cast<std::size_t>(summary.state)]);
  for (const UnfinishedPart& part : summary.unfinished_parts) {
    span += fmt::format("; the part {} {}", part.name,
                        part.is_merged ? "did not finish" : "is not merged in");
  }
  return span;
}

std::string describe_source(const Source& source) {
  if (source.commit.empty()) return "an unknown commit";
  if (source.uncommitted.empty()) return "commit " + source.commit;
  return fmt::format("commit {}, with the uncommitted change in {}", source.commit,
                     source.uncommitted);
}

std::string describe_coverage(const LineCoverage& coverage) {
  const LineCoverage proper = coverage.of_collector_proper();
  return fmt::format("{} of the {} lines of the collector proper, and {} of all {} in gc/",
                     percent(proper.covered(), proper.lines()), with_commas(proper.lines()),
                     percent(coverage.covered(), coverage.lines()), with_commas(coverage.lines()));
}

std::vector<Source> sources_of(const Summary& summary) {
  std::vector<Source> sources;
  for (const RunRecord& run : summary.runs) {
    if (std::ranges::count(sources, run.source) == 0) sources.push_back(run.source);
  }
  return sources;
}

std::string absent_lanes(const Summary& summary) {
  const std::vector<LaneSummary> present = summary.lanes();
  std::vector<std::string_view> names;
  for (const LaneInfo& info : lane_table) {
    if (std::ranges::count(present, info.lane, &LaneSummary::lane) == 0) names.push_back(info.name);
  }
  return fmt::to_string(fmt::join(names, ", "));
}

std::string describe_place(const Case& found) {
  std::vector<std::string> parts;
  if (const auto file = found.scenario(); file && found.line) {
    parts.push_back(fmt::format("{}:{}", file->filename().string(), *found.line));
  }
  if (!found.finding.cycle.empty()) parts.push_back(found.finding.cycle);
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string describe_discovery(const Case& found) {
  std::string text = fmt::format("found by {} after {}, and seen {}", name_of(found.lane),
                                 in_words(found.found_after), counted(found.count, "time"));
  if (found.original_steps && found.minimized_steps) {
    text += fmt::format("; minimised from {} to {}", *found.original_steps,
                        counted(*found.minimized_steps, "step"));
  } else if (found.confirmed && !found.batch) {
    text += "; not yet minimised";
  }
  return text;
}

std::string_view describe_doubt(const Case& found) {
  if (found.confirmed) return "";
  return found.original_steps ? "flaky: its input passes in a fresh process"
                              : "there is no input to replay";
}

constexpr std::array<TallyColumn, 6> tally_columns{{
    {"CPU time", [](const Tally& t) { return in_words(Seconds(t.cpu_seconds())); }},
    {"scenarios", [](const Tally& t) { return with_commas(t.scenarios); }},
    {"minors", [](const Tally& t) { return with_commas(t.exercise.minors); }},
    {"majors", [](const Tally& t) { return with_commas(t.exercise.majors); }},
    {"cycles/s",
     [](const Tally& t) {
       return with_commas(static_cast<std::uint64_t>(std::round(t.collections_per_core_second())));
     }},
    {"objects moved", [](const Tally& t) { return with_commas(t.exercise.objects_moved); }},
}};

}  // namespace midden::fuzz
