// This file writes JSON without a library, because the worker is built with MIDDEN_SUITE off, where
// only the standard library is at hand. Its strings are all literals, so std::quoted can escape
// them.

#include "bench/worker/protocol.h"

#include <iomanip>
#include <sstream>
#include <vector>

#include "bench/worker/metrics.h"
#include "bench/worker/settings.h"

namespace midden::bench {
namespace {

constexpr int protocol_version = 1;

using Parts = std::vector<std::string>;

template <class... Values>
std::string printed(const Values&... values) {
  std::ostringstream out;
  // Fifteen digits print any count exactly, and hide the rounding error in a sum of times.
  ((out << std::boolalpha << std::setprecision(15)) << ... << values);
  return out.str();
}

std::string text(std::string_view value) { return printed(std::quoted(value)); }

std::string entry(std::string_view key, const auto& json) { return printed(text(key), ':', json); }

std::string joined(const Parts& parts) {
  std::string all;
  for (const std::string& part : parts) all += (all.empty() ? "" : ",") + part;
  return all;
}

std::string object(const Parts& entries) { return printed('{', joined(entries), '}'); }
std::string array(const Parts& elements) { return printed('[', joined(elements), ']'); }

std::string array_of(const auto& table, auto describe) {
  Parts elements;
  for (const auto& line : table) elements.push_back(describe(line));
  return array(elements);
}

std::string describe_row(const Row& row) {
  return object({entry("name", text(row.name)), entry("group", text(row.group)),
                 entry("deterministic", row.mutators == Mutators::one),
                 entry("meaning", text(row.meaning))});
}

std::string describe_metric(const Metric& metric) {
  const Nature nature = metric.nature;
  return object({entry("name", text(metric.name)), entry("unit", text(metric.unit)),
                 entry("deterministic", nature == Nature::count || nature == Nature::cost),
                 entry("cost", nature == Nature::cost), entry("phase", nature == Nature::phase),
                 entry("meaning", text(metric.meaning))});
}

constexpr auto describe_named = [](const auto& line) {
  return object({entry("name", text(line.name)), entry("meaning", text(line.meaning))});
};

std::string metrics_of(const Measurement& run) {
  Parts entries;
  for (const Metric& metric : metric_table()) {
    if (const Metric::Value value = metric.value_of(run)) {
      entries.push_back(entry(metric.name, *value));
    }
  }
  return object(entries);
}

std::string probes_of(const Measurement& run) {
  Parts entries;
  for (const ProbeInfo& info : probe_table) {
    if (run.probes) entries.push_back(entry(info.name, (*run.probes)[info.probe]));
  }
  return object(entries);
}

}  // namespace

std::string print_catalogue() {
  return object({entry("protocol", protocol_version), entry("compiler", text(__VERSION__)),
                 entry("rows", array_of(row_table(), describe_row)),
                 entry("metrics", array_of(metric_table(), describe_metric)),
                 entry("settings", array_of(setting_table(), describe_named)),
                 entry("probes", array_of(probe_table, describe_named))});
}

std::string print_sample(const Row& row, const Measurement& run) {
  Parts faults;
  if (unconserved_bytes(run) != 0) faults.push_back(text("a cycle did not conserve bytes"));
  Parts unmet;
  if (!row.subject.happened(run)) unmet.push_back(text(row.subject.claim));
  const std::string checksum =
      printed(std::hex, std::setfill('0'), std::setw(16), run.checksum.value());

  return object({entry("protocol", protocol_version), entry("checksum", text(checksum)),
                 entry("faults", array(faults)), entry("unmet", array(unmet)),
                 entry("metrics", metrics_of(run)), entry("probes", probes_of(run))});
}

}  // namespace midden::bench
