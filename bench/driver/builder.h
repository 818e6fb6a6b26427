#pragma once

#include <filesystem>
#include <string>

#include "bench/driver/repository.h"
#include "bench/driver/worker.h"

namespace midden::bench {

// Builds the workers that are compared. The working tree's is built here too, and not taken from
// beside the driver: so it is never stale, and both sides get the same compiler and options.
class Builder {
 public:
  // Builds are kept in `cache`, and only brought up to date the next time.
  Builder(const Repository& repository, const std::filesystem::path& cache)
      : repository_(repository), cache_(std::filesystem::absolute(cache)) {}

  // These throw std::runtime_error, with the build's own errors.
  Worker build_working_tree() const;
  Worker build_commit(const std::string& full_hash) const;

 private:
  const Repository& repository_;
  std::filesystem::path cache_;
};

}  // namespace midden::bench
