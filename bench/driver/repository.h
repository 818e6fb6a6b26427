// A git working tree, and the bench-workers that are built from it.

#pragma once

#include "bench/driver/worker.h"

namespace midden::bench {

// Each function throws std::runtime_error, with git's or the build's own message, if that fails.
class Repository {
 public:
  // Opens the repository that holds this folder. Builds are kept in `cache`, so the next build of
  // the same source only compiles what has changed.
  Repository(const std::filesystem::path& folder, const std::filesystem::path& cache);

  const std::filesystem::path& root() const { return root_; }

  // Runs git in the root, and returns what it printed. `failure` starts the message of an error.
  std::string git(Names arguments, const std::optional<std::string>& failure = {}) const;
  // Returns the full hash of the commit that a revision names.
  std::string resolve(const std::string& revision) const;

  // A comparison builds the working tree's worker too, instead of using the installed one. That way
  // the worker is never stale, and both sides get the same compiler and options.
  Worker build_working_tree() const;
  Worker build_commit(const std::string& full_hash) const;

 private:
  std::filesystem::path root_;
  std::filesystem::path cache_;
};

inline std::string short_hash(const std::string& commit) { return commit.substr(0, 10); }

}  // namespace midden::bench
