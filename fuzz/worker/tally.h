// What fuzzing has exercised, and how a worker tells its campaign so.

#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <type_traits>

#include "repro/scenario/outcome.h"

namespace midden::fuzz {

// Nothing but 64-bit counters, so that it can be added and shared word by word.
struct Tally {
  std::uint64_t scenarios = 0;
  std::uint64_t skipped = 0;  // inputs that were malformed, or beyond the fuzz budget
  std::uint64_t cpu_ns = 0;
  repro::Exercise exercise{};
  ProbeCounts probes{};

  Tally& operator+=(const Tally& other);

  double cpu_seconds() const { return static_cast<double>(cpu_ns) / 1e9; }
  double collections_per_core_second() const {
    return cpu_ns == 0 ? 0 : static_cast<double>(exercise.collections()) / cpu_seconds();
  }
};
static_assert(std::has_unique_object_representations_v<Tally>);

// Names the file of a worker's SharedTally. A target that is run by hand has none.
inline constexpr const char* tally_variable = "MIDDEN_FUZZ_TALLY";

// A tally in a file that a worker and its campaign both map, so it outlives the worker's crash.
class SharedTally {
 public:
  // Creates the file, zeroed, if there is none. Throws std::system_error.
  explicit SharedTally(const std::filesystem::path& path);

  // A reader may see one scenario's counts half added.
  void write(const Tally& tally);
  Tally read() const;

  // The worker exits, between two scenarios, once it has run this many.
  void set_scenario_limit(std::uint64_t limit) { shared_->scenario_limit = limit; }
  std::uint64_t scenario_limit() const { return shared_->scenario_limit; }

 private:
  struct Shared {
    std::atomic<std::uint64_t> scenario_limit;
    std::array<std::atomic<std::uint64_t>, sizeof(Tally) / sizeof(std::uint64_t)> words;
  };
  struct Unmap {
    void operator()(Shared* shared) const;
  };

  std::unique_ptr<Shared, Unmap> shared_;
};

}  // namespace midden::fuzz
