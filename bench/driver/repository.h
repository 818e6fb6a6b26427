#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "bench/driver/names.h"

namespace midden::bench {

// A git working tree. Any function here throws std::runtime_error if git refuses.
class Repository {
 public:
  // The one that holds this folder.
  explicit Repository(std::filesystem::path folder);

  const std::filesystem::path& root() const { return root_; }

  // The full hash of the commit that a revision names.
  std::string resolve(const std::string& revision) const;
  bool head_descends_from(const std::string& commit) const;
  bool is_shallow() const;
  // Whether all but `ignored` is as HEAD has it, with no untracked file.
  bool is_clean(const std::filesystem::path& ignored) const;

  // Files are named from the root.
  Names commits_that_touch(const std::filesystem::path& file) const;  // newest first
  Names files_deleted_from(const std::filesystem::path& folder, const std::string& since) const;
  std::string contents_at(const std::string& commit, const std::filesystem::path& file) const;

  // Makes `folder` a copy of the commit's files. It appears whole, or not at all.
  void export_commit(const std::string& commit, const std::filesystem::path& folder) const;

 private:
  std::string git(Names arguments, const std::optional<std::string>& failure = {}) const;

  std::filesystem::path root_;
};

// As reports show a commit.
inline std::string short_hash(const std::string& commit) { return commit.substr(0, 10); }

}  // namespace midden::bench
