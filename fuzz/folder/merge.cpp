#include "fuzz/folder/merge.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <stdexcept>

#include "fuzz/folder/files.h"
#include "fuzz/folder/folder_lock.h"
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

// Added to a name that something else has taken.
constexpr char namesake_mark = '+';

std::map<fs::path, std::string> contents_of(const fs::path& folder) {
  std::map<fs::path, std::string> contents;
  for (const fs::path& file : entries_of(folder)) {
    contents[file.filename()] = read_if_present(file).value_or("");
  }
  return contents;
}

// Workers on two machines may have had the same seed.
void add_unexamined(const Folder& part, const Folder& whole) {
  for (const fs::path& remains : unexamined_deaths(part)) {
    fs::path copy = whole.unexamined() / remains.filename();
    while (exists(copy) && contents_of(copy) != contents_of(remains)) copy += namesake_mark;
    add_files(remains, copy);
  }
}

// A name alone will not do: in older folders, it is only a second and a seed.
std::string identity_of(const RunRecord& run) {
  std::string identity = run.name.substr(0, run.name.find(namesake_mark));
  for (const LaneSummary& lane : run.lanes) identity += fmt::format(" {}", name_of(lane.lane));
  return fmt::format("{} {} {}{}", identity, run.jobs, run.source.commit, run.source.uncommitted);
}

void add_runs(const Summary& part, const Summary& whole) {
  for (const RunRecord& run : part.runs) {
    const auto known = std::ranges::find(whole.runs, identity_of(run), identity_of);
    const bool is_new = known == whole.runs.end();
    if (!is_new && known->elapsed > run.elapsed) continue;
    std::string name = is_new ? run.name : known->name;
    while (is_new && exists(whole.folder.run_record(name))) name += namesake_mark;
    // Byte for byte, which keeps whatever a later release has recorded.
    created(whole.folder.runs());
    write_atomically(whole.folder.run_record(name),
                     read_if_present(part.folder.run_record(run.name)).value_or(""));
  }
}

UnfinishedPart note_on(const Summary& part, bool is_merged) {
  return {canonical(part.folder.path()).filename(),
          part.runs.empty() ? "" : identity_of(part.runs.back()), is_merged};
}

// The part may have been resumed since the note was made.
bool is_about(const UnfinishedPart& note, const Summary& part) {
  const bool has_name = note.name == canonical(part.folder.path()).filename();
  if (note.last_run.empty()) return has_name;
  // A copy of a folder has its runs, but need not have its failures.
  return std::ranges::count(part.runs, note.last_run, identity_of) != 0 &&
         (note.is_merged || has_name);
}

void note_as_missing(std::span<const Summary> parts, const Folder& whole) {
  std::vector<UnfinishedPart> notes = load_unfinished_parts(whole);
  for (const Summary& part : parts) {
    if (const UnfinishedPart note = note_on(part, false); std::ranges::count(notes, note) == 0) {
      notes.push_back(note);
    }
  }
  store_unfinished_parts(whole, notes);
}

void note_as_merged(std::span<const Summary> parts, const Folder& whole) {
  std::vector<UnfinishedPart> notes = load_unfinished_parts(whole);
  std::erase_if(notes, [&](const UnfinishedPart& note) {
    return !note.is_merged &&
           std::ranges::any_of(parts, [&](const Summary& part) { return is_about(note, part); });
  });
  store_unfinished_parts(whole, notes);
}

// Among other parts' runs, one that was cut short cannot be told from one that was then resumed.
void note_if_unfinished(const Summary& part, const Summary& whole) {
  std::vector<UnfinishedPart> notes = whole.unfinished_parts;
  std::erase_if(notes,
                [&](const UnfinishedPart& note) { return note.is_merged && is_about(note, part); });
  for (const UnfinishedPart& inner : part.unfinished_parts) {
    if (std::ranges::count(notes, inner) == 0) notes.push_back(inner);
  }
  const bool is_cut_short = part.unfinished_parts.empty() && !part.runs.empty() &&
                            part.runs.back().state != State::finished;
  if (is_cut_short || exists(part.folder.agenda())) {
    notes.push_back(note_on(part, true));
  }
  std::ranges::sort(notes, {}, &UnfinishedPart::name);
  store_unfinished_parts(whole.folder, notes);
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

// By identity, so that no link or other spelling hides it.
bool is_same(const fs::path& a, const fs::path& b) {
  std::error_code absent;
  return equivalent(a, b, absent);
}

// Copying a folder into a folder of its own would never end.
void require_outside(const Folder& into, const Folder& part) {
  for (fs::path around = weakly_canonical(absolute(into.path())); around.has_relative_path();) {
    around = around.parent_path();
    if (!is_same(around, part.path()) || is_same(into.path(), part.path())) continue;
    throw std::runtime_error(
        fmt::format("cannot merge {} into {}, which is inside it; give --out another folder",
                    part.path().string(), into.path().string()));
  }
}

}  // namespace

std::vector<std::string> merge_folders(std::span<const Folder> parts, const Folder& into) {
  std::vector<std::string> warnings;
  std::vector<Summary> summaries;
  for (const Folder& part : parts) {
    Summary summary = load_summary(part);
    require_outside(into, part);
    if (is_same(part.path(), into.path())) {
      warnings.push_back(part.path().string() +
                         " is the output, so the other parts are added to it");
      continue;
    }
    warnings.insert(warnings.end(), summary.damage.begin(), summary.damage.end());
    summaries.push_back(std::move(summary));
  }
  if (summaries.empty()) {
    throw std::runtime_error(
        fmt::format("cannot merge {} into itself; name another part, or give --out another folder",
                    into.path().string()));
  }

  const FolderLock lock(into);
  if (exists(into.agenda())) {
    // The parts' time would count as its own.
    throw std::runtime_error(into.path().string() +
                             " is unfinished; resume it first, or merge it into a new folder");
  }
  const Summary before = load_summary(into);
  note_if_unfinished(before, before);
  note_as_missing(summaries, into);
  for (const Summary& part : summaries) {
    const Summary whole = load_summary(into);
    note_if_unfinished(part, whole);
    add_unexamined(part.folder, into);
    add_cases(part, whole);
    add_files(part.folder.sources(), into.sources());
    add_files(part.folder.corpora(), into.corpora());
    add_line_coverage(part, whole);
    add_runs(part, whole);
  }
  for (const Case& found : load_summary(into).cases) store_case(into, found);  // with its new count
  note_as_merged(summaries, into);
  return warnings;
}

}  // namespace midden::fuzz
