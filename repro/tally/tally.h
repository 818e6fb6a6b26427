// What many runs have exercised, and how a worker tells its campaign so.

#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "repro/scenario/outcome.h"

namespace midden::repro {

// Nothing but 64-bit counters, so that it can be added and shared word by word.
struct Tally {
  std::uint64_t scenarios = 0;
  std::uint64_t skipped = 0;  // inputs that were malformed, or beyond the fuzz budget
  std::uint64_t cpu_ns = 0;
  std::uint64_t properties_held = 0;  // each over a whole batch of cases, with its subjects
  Exercise exercise{};
  ProbeCounts probes{};

  Tally& operator+=(const Tally& other);

  double cpu_seconds() const { return static_cast<double>(cpu_ns) / 1e9; }
  double collections_per_core_second() const {
    return cpu_ns == 0 ? 0 : static_cast<double>(exercise.collections()) / cpu_seconds();
  }
};
static_assert(std::has_unique_object_representations_v<Tally>);

// Names the file of a worker's SharedTally. A program that is run by hand has none.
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

  // The input under way, for when the worker dies too abruptly to save it. Empty if it was too big.
  void write_input(std::string_view input);
  // Requires that the worker has ended.
  std::string read_input() const;

 private:
  struct Shared {
    std::atomic<std::uint64_t> scenario_limit;
    std::array<std::atomic<std::uint64_t>, sizeof(Tally) / sizeof(std::uint64_t)> words;
    std::size_t input_bytes;
    std::array<char, std::size_t{32} << 10U> input;
  };
  struct Unmap {
    void operator()(Shared* shared) const;
  };

  std::unique_ptr<Shared, Unmap> shared_;
};

// A worker's end of the SharedTally. Outside a campaign it does nothing.
class TallyKeeper {
 public:
  TallyKeeper();

  // Even with nothing to add, this shows the campaign that the worker has not hung.
  void add(const Tally& more);
  void note_input(std::string_view input);
  // Call between two scenarios.
  void exit_if_dismissed() const;

 private:
  Tally tally_;
  std::optional<SharedTally> shared_;
};

}  // namespace midden::repro
