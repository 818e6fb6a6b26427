// Stores and loads the JSON files of a campaign's folder.
//
// Loading goes by name. A key that an earlier release did not write gets its default, and a key,
// probe or lane that only a later one knows is passed over. A file that cannot be understood is a
// DamagedFile.

#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "fuzz/folder/agenda.h"
#include "fuzz/folder/limits.h"
#include "fuzz/folder/summary.h"

namespace midden::fuzz {

void store_manifest(const Folder& folder);
void store_agenda(const Folder& folder, const Agenda& agenda);
void store_limits(const Folder& folder, const Limits& limits);
void store_unfinished_parts(const Folder& folder, const std::vector<UnfinishedPart>& parts);
// `cases` must hold each one that the run has sighted.
void store_run(const Folder& folder, const RunRecord& run, const std::vector<Case>& cases);
void store_case(const Folder& folder, const Case& found);
void store_line_coverage(const Folder& folder, const LineCoverage& coverage);

// Throws unless the folder is a campaign's, in a format that this release knows.
void check_manifest(const Folder& folder);
// Null once the campaign has finished.
std::optional<Agenda> load_agenda(const Folder& folder);
Limits load_limits(const Folder& folder);
std::vector<UnfinishedPart> load_unfinished_parts(const Folder& folder);
std::optional<RunRecord> load_run(const std::filesystem::path& record);
// The cases as the run's own record has them, with no folder.
std::vector<Case> load_cases_of_run(const Folder& folder, const RunRecord& run);
// Null if it was being stored when the campaign stopped. Its failure is then still unexamined.
std::optional<Case> load_case(const FindingFolder& folder);
std::optional<LineCoverage> load_line_coverage(const Folder& folder);

// All of those records together. Needs no claim, and may be called while the campaign runs.
//
// A damaged record does not hide a failure: it is passed over, and named in the summary. If there
// is no failure, the verdict would rest on that record, so this throws.
Summary load_summary(const Folder& folder);

// The folders in unexamined/ that hold anything. A live worker's is empty.
std::vector<std::filesystem::path> unexamined_deaths(const Folder& folder);

}  // namespace midden::fuzz
