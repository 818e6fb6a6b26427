// What one commit's worker can run, measure and set. The driver has no such tables of its own.

#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bench/driver/json_file.h"

namespace midden::bench {

// A probe's count may stand wherever a metric does, as "probe.NAME".
inline constexpr const char* probe_prefix = "probe.";
// That NAME. Null for any other metric.
std::optional<std::string> probe_in(std::string_view metric);

// The one metric that the driver measures itself.
inline constexpr const char* instructions_metric = "instructions";

struct RowInfo {
  std::string name;
  std::string group;
  bool deterministic = false;
};

struct MetricInfo {
  std::string name;
  std::string unit = "count";
  bool deterministic = false;  // on a deterministic row
  bool cost = false;           // deterministic, and more is worse
  bool phase = false;
};

struct Catalogue {
  explicit Catalogue(const Json& description);

  // Null if there is none.
  const RowInfo* find_row(std::string_view name) const;
  const MetricInfo* find_metric(std::string_view name) const;

  // Whether every run of the row gives the same value.
  bool is_exact(std::string_view row, std::string_view metric) const;
  std::string unit_of(std::string_view metric) const;

  // The rows that these names of rows, of groups, or "all" stand for, each once. Throws
  // std::runtime_error for any other name.
  Names select_rows(const Names& names) const;
  // Throws std::runtime_error unless all are known.
  void require_metrics(const Names& names) const;

  std::string compiler;
  std::vector<RowInfo> rows;
  std::vector<MetricInfo> metrics;
  Names settings;
};

}  // namespace midden::bench
