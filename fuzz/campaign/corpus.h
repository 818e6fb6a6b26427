// Keeps a lane's corpus small, at no cost in fuzzing time.
//
// A libFuzzer worker starts by running the whole corpus, smallest input first, and writes a file of
// features for each input that adds coverage. An input that got no such file is redundant.

#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "fuzz/folder/summary.h"

namespace midden::fuzz {

// One worker's view of its corpus. Other workers may share the corpus, and prune it too.
class Corpus {
 public:
  // Before the worker starts. Both folders are created.
  Corpus(const std::filesystem::path& inputs, const std::filesystem::path& features);

  // For libFuzzer.
  std::vector<std::string> arguments() const;

  // The coverage that the worker has reached.
  std::uint64_t count_features() const;

  // Once the worker has ended, having run this much. Does nothing unless it got through the corpus.
  void prune(const Tally& tally) const;
  // Removes the input that a worker died on, which would kill every later worker as it starts.
  // A file that a user named is moved into `refuge`.
  void evict(std::string_view input, const std::filesystem::path& refuge) const;

 private:
  std::filesystem::path inputs_;
  std::filesystem::path features_;
  std::vector<std::filesystem::path> initial_;
};

}  // namespace midden::fuzz
