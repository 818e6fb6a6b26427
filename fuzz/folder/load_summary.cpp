// What a folder's records come to, however its runs ended.

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "fuzz/folder/folder_lock.h"
#include "fuzz/folder/records.h"

namespace midden::fuzz {
namespace {

namespace fs = std::filesystem;

// False if `load` met a damaged record, which is then noted.
bool try_to(Summary& summary, const auto& load) {
  try {
    load();
    return true;
  } catch (const DamagedFile& error) {
    summary.damage.emplace_back(error.what());
    return false;
  }
}

void add_runs(Summary& summary) {
  for (const fs::path& record : entries_of(summary.folder.runs())) {
    if (record.extension() != ".json") continue;
    try_to(summary, [&] {
      if (std::optional<RunRecord> run = load_run(record)) summary.runs.push_back(std::move(*run));
    });
  }
}

// Gives the folders whose records are damaged.
std::vector<FindingFolder> add_cases(Summary& summary) {
  std::vector<FindingFolder> damaged;
  for (const fs::path& path : entries_of(summary.folder.findings())) {
    const bool is_whole = try_to(summary, [&] {
      if (std::optional<Case> found = load_case({path})) summary.cases.push_back(std::move(*found));
    });
    if (!is_whole) damaged.push_back({path});
  }
  return damaged;
}

// A failure that a run saw still counts when its own record is damaged, or its files are gone.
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
    if (const auto input = lost.scenario(); !input || !exists(*input)) {
      lost.finding.evidence.emplace_back(
          "a run recorded this, but its files in findings/ are lost");
      lost.confirmed = lost.confirmed && lost.batch;  // a property needs no file to replay
      lost.line.reset();
      lost.original_steps.reset();
      lost.minimized_steps.reset();
    }
    cases.push_back(std::move(lost));
  }
}

// Only a failure makes a finding's folder, so it counts even if no record can say what it was.
void add_unreadable_case(const FindingFolder& folder, std::vector<Case>& cases) {
  if (std::ranges::any_of(cases, [&](const Case& c) { return c.folder.path == folder.path; }))
    return;
  Case found{.folder = folder, .count = 1};
  found.finding.invariant = "unreadable";
  found.finding.signature = "unreadable " + folder.path.filename().string();
  found.finding.evidence = {"its finding.json is damaged; the files beside that tell the rest"};
  cases.push_back(std::move(found));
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
  Summary summary{.folder = folder};
  try_to(summary, [&] { check_manifest(folder); });
  // An input leaves the unexamined only once its case is stored, so in this order none is missed.
  summary.unexamined = unexamined_deaths(folder).size();
  add_runs(summary);
  const std::vector<FindingFolder> unreadable = add_cases(summary);
  try_to(summary, [&] { summary.unfinished_parts = load_unfinished_parts(folder); });
  for (const RunRecord& run : summary.runs) add_lost_cases(folder, run, summary.cases);
  for (const FindingFolder& each : unreadable) add_unreadable_case(each, summary.cases);
  if (!summary.damage.empty() && summary.verdict() != Verdict::fail) {
    throw std::runtime_error(summary.damage.front() + "; there is no verdict without that record");
  }
  try_to(summary, [&] { summary.line_coverage = load_line_coverage(folder); });

  for (Case& found : summary.cases) found.count = count_sightings(found, summary.runs);
  summary.state = state_of(summary);
  for (RunRecord& run : summary.runs) {
    const bool is_live = summary.state == State::running && &run == &summary.runs.back();
    if (run.state == State::running && !is_live) run.state = State::interrupted;
  }
  return summary;
}

}  // namespace midden::fuzz
