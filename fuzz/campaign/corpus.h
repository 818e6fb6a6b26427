// Prunes a lane's corpus without a separate merge pass, and so at no cost in fuzzing time.
//
// A libFuzzer worker starts by running the whole corpus, smallest input first. It writes a file of
// features for each input that adds coverage, so an input without such a file is redundant.

#pragma once

#include "fuzz/folder/summary.h"

namespace midden::fuzz {

// One worker's view of its corpus. Other workers may share the corpus, and prune it too.
class Corpus {
 public:
  // Creates both folders, and lists the inputs. Call this before the worker starts.
  Corpus(const std::filesystem::path& inputs, const std::filesystem::path& features);

  const std::filesystem::path& inputs() const { return inputs_; }
  const std::filesystem::path& features() const { return features_; }

  // How many coverage features the worker has reached.
  std::uint64_t count_features() const;

  // Deletes the redundant inputs, once the worker has ended. Does nothing unless the worker's tally
  // shows that it got through the whole corpus.
  void prune(const Tally& tally) const;
  // Removes the input that a worker crashed on, as it would crash every later worker at its start.
  // If the user added that file, it is moved to `evicted_dir` instead of being deleted.
  void evict(std::string_view input, const std::filesystem::path& evicted_dir) const;

 private:
  std::filesystem::path inputs_;
  std::filesystem::path features_;
  std::vector<std::filesystem::path>
      initial_;  // the inputs that were there when the worker started
};

}  // namespace midden::fuzz
