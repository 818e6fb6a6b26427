// The driver's end of bench/worker/protocol.h.

#pragma once

#include <filesystem>
#include <map>
#include <stdexcept>
#include <string>

#include "bench/driver/catalogue.h"
#include "bench/driver/json_file.h"
#include "bench/driver/report.h"

namespace midden::bench {

// What one run reported.
struct Sample {
  std::string checksum;
  Names faults;                          // promises that the collector broke
  Names unmet;                           // what the row is there to measure, if that did not happen
  std::map<std::string, double> values;  // metrics and probes, but only those measured
};

// A row crashed, hung or ran out of memory: a failure of the collector, and not of the input.
struct RowFailure : std::runtime_error {
  RowFailure(std::string failed_row, const std::string& cause)
      : std::runtime_error(cause), row(std::move(failed_row)) {}

  Check check() const { return {Verdict::fail, row, "run", what()}; }

  std::string row;
};

// Each call starts a fresh process, with no variable in its environment that would tune Midden or a
// peer. A refused setting throws std::runtime_error, and a failed run RowFailure.
class Worker {
 public:
  // The bench-worker in this folder. `name` says in reports whose it is.
  Worker(std::string name, const std::filesystem::path& libexec_dir);

  // The one that was built with this driver.
  static Worker installed();

  // A program that answers `run` as this worker does, for some of its rows and metrics. The
  // command may begin with NAME=value.
  Worker played_by(std::string name, Names command) const;

  const std::string& name() const { return name_; }
  const Json& description() const { return description_; }
  const Catalogue& catalogue() const { return catalogue_; }

  // Throws std::runtime_error if this commit has no such row.
  void require_row(const std::string& row) const;

  // Each setting is "name=value".
  Sample run(const std::string& row, const Names& settings) const;
  // Of a whole process that stops after the timed part, by Cachegrind.
  double count_instructions(const std::string& row, const Names& settings) const;

 private:
  std::string name_;
  Names command_;
  Json description_;
  Catalogue catalogue_;
};

}  // namespace midden::bench
