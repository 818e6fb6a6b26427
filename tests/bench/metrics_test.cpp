#include "bench/worker/metrics.h"

#include <gtest/gtest.h>

namespace midden::bench::tests {
namespace {

Metric::Value metric_of(const Measurement& run, std::string_view name) {
  for (const Metric& metric : metric_table()) {
    if (metric.name == name) return metric.value_of(run);
  }
  ADD_FAILURE() << "no metric is called " << name;
  return std::nullopt;
}

TEST(Metrics, PausesAreRankedOverAllCycles) {
  // Pauses of 21 ms down to 2 ms, of which 1 ms is park. The longest is a major.
  Measurement run;
  for (int sweep_ms = 20; sweep_ms != 0; --sweep_ms) {
    CycleStats& cycle = run.cycles.emplace_back();
    cycle.kind = sweep_ms == 20 ? Collection::compacting : Collection::minor;
    cycle.phases[Phase::park] = std::chrono::milliseconds(1);
    cycle.phases[Phase::sweep] = std::chrono::milliseconds(sweep_ms);
  }
  const std::vector<std::pair<std::string_view, double>> expected{
      {"first_pause_ms", 21},  {"p50_pause_ms", 11},   {"p95_pause_ms", 20},
      {"max_pause_ms", 21},    {"p50_stopped_ms", 10}, {"major_pause_ms", 21},
      {"minor_pause_ms", 209}, {"park_ms", 20},        {"sweep_share", 210.0 / 230},
      {"minors", 19},          {"majors", 1}};
  for (const auto& [name, value] : expected) EXPECT_EQ(metric_of(run, name), value) << name;
}

TEST(Metrics, WhatDidNotHappenIsUnmeasuredAndNotZero) {
  for (const char* name : {"first_pause_ms", "p50_pause_ms", "sweep_share", "live_bytes_at_end"}) {
    EXPECT_EQ(metric_of({}, name), std::nullopt) << name;
  }
  EXPECT_EQ(metric_of({}, "minors"), 0);
}

TEST(Metrics, BytesLostAndBytesGainedDoNotCancel) {
  Measurement run;
  CycleStats cycle;
  cycle.input_bytes = 64;
  cycle.survived_bytes = 32;
  cycle.reclaimed_bytes = 16;
  cycle.awaiting_sweep_bytes = 16;
  run.cycles = {cycle, cycle};
  EXPECT_EQ(unconserved_bytes(run), 0U);

  run.cycles.back().survived_bytes -= 8;
  cycle.survived_bytes += 8;
  run.final_major = cycle;
  EXPECT_EQ(unconserved_bytes(run), 16U);
}

}  // namespace
}  // namespace midden::bench::tests
