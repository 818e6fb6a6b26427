#include "fuzz/campaign/corpus.h"

#include <system_error>

#include "fuzz/folder/files.h"

namespace midden::fuzz {
namespace {

namespace fs = std::filesystem;

// libFuzzer names a file by its SHA-1. Any other name is a user's.
bool is_named_by_libfuzzer(const fs::path& file) {
  const std::string name = file.filename();
  return name.size() == 40 && name.find_first_not_of("0123456789abcdef") == std::string::npos;
}

// All that libFuzzer will read, whatever its name.
std::vector<fs::path> files_under(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (std::error_code pruned; entry.is_regular_file(pruned)) files.push_back(entry.path());
  }
  return files;
}

}  // namespace

// Absolute, or a folder whose name starts with a dash would pass for a flag.
Corpus::Corpus(const fs::path& inputs, const fs::path& features)
    : inputs_(absolute(created(inputs))),
      features_(created(features)),
      initial_(files_under(inputs_)) {}

// Without shuffling, all workers rank the inputs alike, so no two drop each other's choice.
std::vector<std::string> Corpus::arguments() const {
  return {"-shuffle=0", "-features_dir=" + features_.string(), inputs_.string()};
}

std::uint64_t Corpus::count_features() const {
  std::uint64_t bytes = 0;
  for (const fs::directory_entry& file : fs::directory_iterator(features_)) {
    std::error_code renamed;
    const std::uintmax_t size = file.file_size(renamed);
    if (!renamed) bytes += size;
  }
  return bytes / sizeof(std::uint32_t);
}

void Corpus::prune(const Tally& tally) const {
  // The margin is for the inputs that other workers added while this one was starting.
  const std::uint64_t inputs_to_be_sure = 2 * (initial_.size() + 1);
  if (tally.scenarios + tally.skipped < inputs_to_be_sure) return;
  for (const fs::path& input : initial_) {
    if (is_named_by_libfuzzer(input) && !exists(features_ / input.filename())) remove(input);
  }
}

void Corpus::evict(std::string_view input, const fs::path& refuge) const {
  for (const fs::path& file : initial_) {
    std::error_code pruned;
    if (file_size(file, pruned) != input.size() || read_if_present(file) != input) continue;
    if (is_named_by_libfuzzer(file)) {
      remove(file);
      continue;
    }
    fs::path kept = created(refuge) / file.filename();
    while (exists(kept)) kept += '+';
    rename(file, kept);
  }
}

}  // namespace midden::fuzz
