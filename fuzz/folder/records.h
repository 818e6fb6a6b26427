// Stores a campaign's records, and sums them up. A record that needs nothing more than its keys in
// schema.h goes straight through store_json and load_json.

#pragma once

#include <filesystem>
#include <vector>

#include "fuzz/folder/summary.h"

namespace midden::fuzz {

void store_manifest(const Folder& folder);
// Throws unless the folder is a campaign's, in a format that this release can read.
void check_manifest(const Folder& folder);

void store_run(const Folder& folder, const RunRecord& run);
void store_case(const Folder& folder, const Case& found);
// Deletes the record if there are no parts.
void store_unfinished_parts(const Folder& folder, const std::vector<UnfinishedPart>& parts);

// Lists the folders in unexamined/ that hold a crash. The folder of a live worker is empty.
std::vector<std::filesystem::path> unexamined_crashes(const Folder& folder);

// Reads all of the folder's records. It takes no lock, so it may be called while the campaign runs.
//
// If the folder holds a failure, the verdict is certain, so damaged records are skipped and listed
// in the summary. Otherwise a damaged record might be hiding a failure, so this throws.
Summary load_summary(const Folder& folder);

}  // namespace midden::fuzz
