#include "fuzz/campaign/corpus.h"

#include "fuzz/folder/files.h"

namespace midden::fuzz {
namespace {

namespace fs = std::filesystem;

// libFuzzer names each file after its SHA-1. A file with any other name was added by the user.
bool is_named_by_libfuzzer(const fs::path& file) {
  const std::string name = file.filename();
  return name.size() == 40 && name.find_first_not_of("0123456789abcdef") == std::string::npos;
}

}  // namespace

// The path is made absolute, or libFuzzer would take a folder that starts with a dash for a flag.
// The listing does not use entries_of(), because libFuzzer reads every file, at any depth.
Corpus::Corpus(const fs::path& inputs, const fs::path& features)
    : inputs_(absolute(created(inputs))), features_(created(features)) {
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(inputs_)) {
    if (std::error_code pruned; entry.is_regular_file(pruned)) initial_.push_back(entry.path());
  }
}

// A file of features holds four bytes for each one.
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
  // The factor of two allows for inputs that other workers added while this one was starting.
  const std::uint64_t inputs_to_be_sure = 2 * (initial_.size() + 1);
  if (tally.scenarios + tally.skipped < inputs_to_be_sure) return;
  for (const fs::path& input : initial_) {
    if (is_named_by_libfuzzer(input) && !exists(features_ / input.filename())) remove(input);
  }
}

void Corpus::evict(std::string_view input, const fs::path& evicted_dir) const {
  for (const fs::path& file : initial_) {
    std::error_code pruned;
    if (file_size(file, pruned) != input.size() || read_if_present(file) != input) continue;
    if (is_named_by_libfuzzer(file)) {
      remove(file);
      continue;
    }
    fs::path kept = created(evicted_dir) / file.filename();
    while (exists(kept)) kept += '+';
    rename(file, kept);
  }
}

}  // namespace midden::fuzz
