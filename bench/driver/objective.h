// An objective: what a change must achieve, written down before the change is made.
// docs/benchmarks.md describes the file.

#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bench/driver/json_file.h"
#include "bench/driver/threshold.h"

namespace midden::bench {

inline constexpr std::size_t min_pairs = 3;
inline constexpr std::size_t max_pairs = 1000;

enum class Measure : std::uint8_t { ratio, difference, value };
inline constexpr std::array measure_names{"ratio", "difference", "value"};

// The list of the file that a requirement came from.
enum class Section : std::uint8_t { checks, non_regression, probes };

// A row of the working tree, under these settings.
struct Variant {
  std::string row;
  Names settings{};

  bool operator==(const Variant&) const = default;
};

// One metric of one row.
struct Requirement {
  Section section = Section::checks;
  std::string why{};
  Variant subject{};
  std::optional<Variant> against{};  // null: the same row of the parent
  std::string metric{};
  Measure measure = Measure::value;
  Threshold threshold{};
  double noise = 0;
};

struct Objective {
  std::string title;
  std::string parent;  // a full hash
  std::size_t pairs = 0;
  double confidence = default_confidence;
  std::optional<std::chrono::milliseconds> max_stolen{};  // from a run that counts
  std::vector<Requirement> requirements{};

  // The subjects' rows, each once, in order of first mention.
  Names rows() const;
};

// Throws std::runtime_error, naming the key. Rows and metrics are not looked up: an objective may
// name what the change has yet to add.
Objective parse_objective(const Field& root);

// "ratio at_most 0.25"
std::string print_demand(const Requirement& requirement);

}  // namespace midden::bench
