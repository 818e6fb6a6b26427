#include "fuzz/campaign/crash.h"

#include <cstdlib>

#include "fuzz/campaign/console.h"
#include "fuzz/folder/agenda.h"
#include "fuzz/report/text.h"

namespace midden::fuzz {

constexpr const char* log_file = "log.txt";
constexpr const char* exit_file = "exit.json";

void map_keys(JsonMapping& io, Crash& crash) {
  ExitStatus& status = crash.status ? *crash.status : crash.status.emplace();
  io.optional("code", status.code);
  io.optional("signal", status.signal);
  io.optional("out_of_memory", status.out_of_memory);
  io.optional("hung", crash.hung);
  io.count("memory_limit_bytes", crash.memory_limit_bytes, min_limit_bytes, max_limit_bytes);
}

std::optional<std::filesystem::path> input_in(const std::filesystem::path& crash_dir) {
  for (const std::filesystem::path& file : entries_of(crash_dir)) {
    if (file.extension() == ".scn" && file != FindingFolder{crash_dir}.rechecked()) return file;
  }
  return std::nullopt;
}

void store_crash(const Crash& crash) {
  write_atomically(crash.directory / log_file, abridged(crash.log, max_log_bytes));
  if (crash.status) store_json(crash.directory / exit_file, crash);
}

Crash load_crash(const std::filesystem::path& crash_dir) {
  const std::optional<Lane> lane = lane_named(crash_dir.stem().string());
  if (!lane || !crash_dir.has_extension()) {
    throw std::runtime_error(crash_dir.string() + ": expected a folder named LANE.SEED");
  }
  Crash crash;
  try {
    crash = load_json<Crash>(crash_dir / exit_file).value_or(crash);
  } catch (const DamagedFile& error) {
    warn({error.what()});  // the input and the log can still explain the failure
  }
  crash.lane = *lane;
  crash.directory = crash_dir;
  crash.log = read_if_present(crash_dir / log_file).value_or("");
  const std::optional<std::filesystem::path> input = input_in(crash_dir);
  if (input) crash.input = read_if_present(*input);
  if (input && lane == Lane::properties) {
    // midden-props names a counterexample's file after its property.
    const std::string seed = crash_dir.extension().string().substr(1);
    crash.batch = {input->stem(), std::strtoull(seed.c_str(), nullptr, 10), cases_per_batch};
  }
  return crash;
}

}  // namespace midden::fuzz
