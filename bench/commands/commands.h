// The subcommands of midden-bench. Bad input throws std::runtime_error.

#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>

#include "bench/driver/report.h"
#include "bench/driver/stolen_time.h"

namespace midden::bench {

// Wherever rows are named, so may groups be. Settings are "name=value".

struct RunRequest {
  Names rows;
  Names settings;
  Names metrics;  // for the table; JSON has them all
  std::size_t repeats = 1;
  bool instructions = false;
};
Report run_rows(const RunRequest& request);

struct CompareRequest {
  std::optional<std::string> revision;
  std::optional<std::string> sweep;  // "name=a,b,c"
  Names rows{"promotion"};
  Names settings;  // for the working tree
  Names metrics;
  std::size_t pairs = 10;
  std::optional<StealLimit> steal_limit;
  bool instructions = false;
  std::filesystem::path cache;
};
Report compare(const CompareRequest& request);

struct PeersRequest {
  Names rows;      // none: all that the peers have
  Names settings;  // for Midden
  std::size_t repeats = 5;
  std::optional<std::filesystem::path> plot;
  bool check_targets = false;  // whether they count in the verdict
};
Report race_peers(const PeersRequest& request);

struct GateRequest {
  std::filesystem::path objective;
  // Either of these makes the run a partial one.
  Names rows;
  std::optional<std::size_t> pairs;
  std::filesystem::path cache;
  std::filesystem::path statistics = kernel_statistics;
};
Report gate(const GateRequest& request);

// Runs nothing. Vacuous if this build lacks a row, metric or probe that the objective names.
Report explain_objective(const std::filesystem::path& path);

struct RatchetRequest {
  std::filesystem::path file;
  Names rows;  // none: all in the file
  Names settings;
  std::optional<std::string> pin_reason;  // if set, the counters are pinned and not checked
};
Report ratchet(const RatchetRequest& request);

Report list_catalogue();

}  // namespace midden::bench
