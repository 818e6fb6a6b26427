#include "fuzz/folder/merge.h"

#include <algorithm>
#include <stdexcept>

#include "fuzz/folder/claim.h"
#include "fuzz/folder/files.h"
#include "fuzz/folder/records.h"
#include "repro/scenario/scenario_file.h"

namespace midden::fuzz {
namespace {

namespace fs = std::filesystem;

// For files that are named after their contents. A part that is running may delete one at any time.
void add_files(const fs::path& from, const fs::path& to) {
  for (const fs::path& file : entries_of(from)) {
    if (is_directory(file)) {
      add_files(file, to / file.filename());
    } else if (const std::optional<std::string> contents = read_if_present(file)) {
      repro::write_text(created(to) / file.filename(), *contents);
    }
  }
}

void add_runs(const Summary& part, const Summary& whole) {
  for (const RunRecord& run : part.runs) {
    const auto known = std::ranges::find(whole.runs, run.name, &RunRecord::name);
    if (known != whole.runs.end() && known->elapsed > run.elapsed) continue;
    // Byte for byte, which keeps whatever a later release has recorded.
    created(whole.folder.runs());
    write_atomically(whole.folder.run_record(run.name),
                     read_if_present(part.folder.run_record(run.name)).value_or(""));
  }
}

void add_cases(const Summary& part, const Summary& whole) {
  for (Case found : part.cases) {
    const auto known = std::ranges::find(whole.cases, found.signature(), &Case::signature);
    if (known != whole.cases.end() && !is_clearer(found, *known)) continue;
    const FindingFolder source = std::exchange(
        found.folder, whole.folder.finding(found.finding.invariant, found.signature()));
    created(found.folder.path);
    for (const auto file : {&FindingFolder::original, &FindingFolder::minimized,
                            &FindingFolder::log, &FindingFolder::heap_graph}) {
      if (const std::optional<std::string> contents = read_if_present((source.*file)())) {
        write_atomically((found.folder.*file)(), *contents);
      } else {
        remove((found.folder.*file)());
      }
    }
    store_case(whole.folder, found);
  }
}

// Lines can be compared only within one source. Of two sources, the first one's coverage stays.
void add_line_coverage(const Summary& part, const Summary& whole) {
  if (!part.line_coverage) return;
  LineCoverage coverage = whole.line_coverage.value_or(*part.line_coverage);
  if (coverage.source != part.line_coverage->source) return;
  for (const auto& [name, other] : part.line_coverage->files) {
    std::set<std::uint32_t>& missed = coverage.files.try_emplace(name, other).first->second.missed;
    std::erase_if(missed, [&](std::uint32_t line) { return !other.missed.contains(line); });
  }
  store_line_coverage(whole.folder, coverage);
}

}  // namespace

void merge_folders(std::span<const Folder> parts, const Folder& into) {
  std::vector<Summary> summaries;
  for (const Folder& part : parts) summaries.push_back(load_summary(part));

  const Claim claim(into);
  if (exists(into.agenda())) {
    // The parts' time would count as its own.
    throw std::runtime_error(into.path().string() +
                             " is unfinished; resume it first, or merge it into a new folder");
  }
  for (const Summary& part : summaries) {
    if (equivalent(part.folder.path(), into.path())) continue;
    const Summary whole = load_summary(into);
    add_files(part.folder.unexamined(), into.unexamined());
    add_cases(part, whole);
    add_files(part.folder.sources(), into.sources());
    add_files(part.folder.corpora(), into.corpora());
    add_line_coverage(part, whole);
    add_runs(part, whole);
  }
  for (const Case& found : load_summary(into).cases) store_case(into, found);  // with its new count
}

}  // namespace midden::fuzz
