// What a worker leaves behind when it dies. As in libFuzzer, "crash" covers every abnormal end: an
// oracle's finding, a sanitiser's report, a hang or too much memory.
//
// The worker saves the input that kills it in a folder under unexamined/. The campaign adds the log
// and the exit status as soon as it notices. The folder stays until triage has stored the case, so
// the failure survives even if the campaign is killed a moment later.

#pragma once

#include "fuzz/folder/json_mapping.h"
#include "support/machine_trouble.h"

namespace midden::fuzz {

// How many inputs a worker gives each property. It is small, so that even a short time slice
// finishes some properties.
inline constexpr std::uint64_t cases_per_batch = 250;

inline constexpr std::size_t max_log_bytes = 256U << 10U;

struct Crash {
  Lane lane = Lane::midgc;
  std::filesystem::path directory{};   // the worker's folder: unexamined/LANE.SEED
  std::optional<std::string> input{};  // null if it could not be recovered
  std::optional<PropertyBatch> batch{};
  std::optional<ExitStatus> status{};  // null if the campaign was killed before it noticed
  std::string log{};
  bool hung = false;
  // Set if the machine, and not the collector, ended the worker. Such a crash is never stored.
  std::optional<MachineTrouble> trouble{};
  std::optional<std::size_t> memory_limit_bytes{};
};

// The keys of exit.json.
void map_keys(JsonMapping& io, Crash& crash);

// The path of the input that a worker saved in this folder, if it saved one.
std::optional<std::filesystem::path> input_in(const std::filesystem::path& crash_dir);

// Stores the log and the exit status. The input is in the folder already.
void store_crash(const Crash& crash);

// Reads whatever the folder holds. Throws std::runtime_error if its name is not LANE.SEED.
Crash load_crash(const std::filesystem::path& crash_dir);

}  // namespace midden::fuzz
