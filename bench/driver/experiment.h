// Runs of a row, side by side, so that they can be compared in pairs.
//
//   Experiment experiment;
//   Series& before = experiment.add({&parent, "retain"});
//   Series& after = experiment.add({&tree, "retain"});
//   experiment.run(10, WarmUp::once);

#pragma once

#include <cstdint>
#include <list>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bench/driver/report.h"
#include "bench/driver/stolen_time.h"
#include "bench/driver/worker.h"

namespace midden::bench {

// One side of a comparison.
struct Arm {
  const Worker* worker;
  std::string row;
  Names settings{};

  bool operator==(const Arm&) const = default;

  // "working tree nursery=4m"
  std::string label() const;
};

struct Series {
  Arm arm;
  bool counts_instructions = false;

  std::vector<Sample> samples{};  // one for each round
  // Runs that passed the StealLimit, and were made again. Their figures count for nothing, but
  // their flaws do.
  std::vector<Sample> set_aside{};
  // Counted once, in a run of its own: Cachegrind is slow, and repeats itself.
  std::optional<double> instructions{};

  // One for each round. Null unless every round measured it.
  std::optional<std::vector<double>> values_of(const std::string& metric) const;
  std::optional<double> median(const std::string& metric) const;
  // With its unit, for a table. "-" if there is none.
  std::string print_median(const std::string& metric) const;
};

// A first round that is thrown away pays for the page cache and for huge pages that went cold.
enum class WarmUp : std::uint8_t { none, once };

class Experiment {
 public:
  explicit Experiment(std::optional<StealLimit> steal_limit = std::nullopt)
      : steal_limit_(std::move(steal_limit)) {}

  // An arm that is added twice is run once. The series stays where it is.
  Series& add(const Arm& arm);

  // A round runs every arm once. Every other round goes backwards, so that no arm gains from its
  // place in the order.
  void run(std::size_t rounds, WarmUp warm_up);

  const std::list<Series>& series() const { return series_; }

  // What makes the figures worthless, if anything: a fault, or checksums of a row that differ,
  // fail; a row whose subject did not happen is vacuous.
  std::vector<Check> flaws() const;

  // Says how many runs of each arm were set aside, if any were.
  void report_set_aside(Report& report) const;

 private:
  Sample run_undisturbed(Series& series) const;

  std::optional<StealLimit> steal_limit_;
  std::list<Series> series_;
};

}  // namespace midden::bench
