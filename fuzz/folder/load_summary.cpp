// What a folder's records come to, however its runs ended.

#include <algorithm>
#include <utility>

#include "fuzz/folder/claim.h"
#include "fuzz/folder/records.h"

namespace midden::fuzz {
namespace {

// A failure that a run saw still counts when its files are gone.
void add_lost_cases(const Folder& folder, const RunRecord& run, std::vector<Case>& cases) {
  const auto is_known = [&](const std::string& signature) {
    return std::ranges::count(cases, signature, &Case::signature) != 0;
  };
  if (std::ranges::all_of(run.sightings, [&](const auto& seen) { return is_known(seen.first); })) {
    return;
  }
  for (Case& lost : load_cases_of_run(folder, run)) {
    if (is_known(lost.signature())) continue;
    lost.folder = folder.finding(lost.finding.invariant, lost.signature());
    lost.finding.evidence.emplace_back("a run recorded this, but its files in findings/ are lost");
    lost.confirmed = lost.confirmed && lost.batch;  // a property needs no file to replay
    lost.line.reset();
    lost.original_steps.reset();
    lost.minimized_steps.reset();
    cases.push_back(std::move(lost));
  }
}

std::uint64_t count_sightings(const Case& found, const std::vector<RunRecord>& runs) {
  std::uint64_t in_runs = 0;
  for (const RunRecord& run : runs) {
    if (run.sightings.contains(found.signature())) in_runs += run.sightings.at(found.signature());
  }
  // The runs know of sightings on other machines, and the record of those since a checkpoint.
  return std::max(found.count, in_runs);
}

State state_of(const Summary& summary) {
  const Folder& folder = summary.folder;
  const std::vector<RunRecord>& runs = summary.runs;
  if (is_claimed(folder)) return State::running;
  // A merged folder has no agenda, and nor has one from the first release.
  const bool cut_short =
      !summary.unfinished_parts.empty() || (!runs.empty() && runs.back().state != State::finished);
  return exists(folder.agenda()) || cut_short ? State::interrupted : State::finished;
}

}  // namespace

Summary load_summary(const Folder& folder) {
  check_manifest(folder);
  // An input leaves the unexamined only once its case is stored, so in this order none is missed.
  Summary summary{.folder = folder, .unexamined = unexamined_deaths(folder).size()};
  summary.runs = load_runs(folder);
  summary.cases = load_cases(folder);
  summary.line_coverage = load_line_coverage(folder);
  summary.unfinished_parts = load_unfinished_parts(folder);

  for (const RunRecord& run : summary.runs) add_lost_cases(folder, run, summary.cases);
  for (Case& found : summary.cases) found.count = count_sightings(found, summary.runs);
  summary.state = state_of(summary);
  for (RunRecord& run : summary.runs) {
    const bool is_live = summary.state == State::running && &run == &summary.runs.back();
    if (run.state == State::running && !is_live) run.state = State::interrupted;
  }
  return summary;
}

}  // namespace midden::fuzz
