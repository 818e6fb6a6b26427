// The subcommands of midden-repro. Each prints its own report, and throws InputError for bad input.

#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "repro/launch/launcher.h"
#include "repro/scenario/flavour.h"
#include "repro/scenario/outcome.h"
#include "support/junit.h"

namespace midden::repro {

struct CommonOptions {
  Flavour flavour = Flavour::checked;
  std::chrono::milliseconds time_limit = default_time_limit;
  Tier judged = Tier::midden;
  bool json = false;

  Launcher launcher() const { return Launcher(default_libexec_dir(), {.judged = judged}); }
};

struct ReplayOptions : CommonOptions {
  std::vector<std::string> files;
  std::uint32_t repeat = 1;
  std::optional<std::uint64_t> schedules;  // null: as many as each file asks for
  std::uint64_t seed = std::random_device()();
  bool trace = false;
  bool log = false;
  bool fail_each = false;
  std::string variant_dir;  // for a variant that fails; empty for the current one
  JUnitFile junit;
  bool gdb = false;
  std::uint32_t stop_at_line = 0;  // zero: at none
  std::uint64_t stop_at_cycle = 0;
};

struct MinimizeCommandOptions : CommonOptions {
  std::string file;
  std::string out;  // empty for the default
};

struct GraphOptions : CommonOptions {
  std::string file;
  std::string out;  // empty for stdout
  std::uint64_t cycle = last_cycle;
};

Verdict replay_files(const ReplayOptions& options);
// Becomes gdb, with a runner under it.
[[noreturn]] void debug_file(const ReplayOptions& options);
Verdict minimize_file(MinimizeCommandOptions options);
Verdict graph_file(const GraphOptions& options);

}  // namespace midden::repro
