#include "fuzz/campaign/death.h"

#include <fmt/core.h>

#include <cstdlib>
#include <stdexcept>

#include "fuzz/campaign/console.h"
#include "fuzz/folder/files.h"
#include "fuzz/folder/json_file.h"
#include "fuzz/folder/limits.h"
#include "fuzz/report/text.h"

namespace midden::fuzz {
namespace {

std::filesystem::path log_in(const std::filesystem::path& remains) { return remains / "log.txt"; }
std::filesystem::path exit_in(const std::filesystem::path& remains) {
  return remains / "exit.json";
}

Json json_of_exit(const Death& death, ExitStatus status) {
  return {
      {"code", status.code},
      {"signal", status.signal},
      {"out_of_memory", status.out_of_memory},
      {"hung", death.hung},
      {"memory_limit_bytes", death.memory_limit_bytes.value_or(repro::default_memory_limit_bytes)}};
}

Death exit_from(const Json& json) {
  return {.status = ExitStatus{.code = json.value("code", 0),
                               .signal = json.value("signal", 0),
                               .out_of_memory = json.value("out_of_memory", false)},
          .hung = json.value("hung", false),
          .memory_limit_bytes =
              number_at(json, "memory_limit_bytes", min_limit_bytes, max_limit_bytes)};
}

// The input and the log can still tell of the failure.
Death load_exit(const std::filesystem::path& remains) {
  try {
    return load_json(exit_in(remains), exit_from).value_or(Death{});
  } catch (const DamagedFile& error) {
    warn({{error.what()}});
    return {};
  }
}

}  // namespace

std::filesystem::path remains_of(const Assignment& assignment, const Folder& folder) {
  return folder.unexamined() / fmt::format("{}.{}", name_of(assignment.lane), assignment.seed);
}

std::optional<std::filesystem::path> input_in(const std::filesystem::path& remains) {
  for (const std::filesystem::path& file : entries_of(remains)) {
    if (file.extension() == ".scn" && file != FindingFolder{remains}.rechecked()) return file;
  }
  return std::nullopt;
}

void store_remains(const Death& death) {
  write_atomically(log_in(death.remains), abridged(death.log, max_log_bytes));
  if (death.status) store_json(exit_in(death.remains), json_of_exit(death, *death.status));
}

Death read_remains(const std::filesystem::path& remains) {
  const std::optional<Lane> lane = lane_named(remains.stem().string());
  if (!lane || !remains.has_extension()) {
    throw std::runtime_error(
        fmt::format("{}: expected a folder named LANE.SEED", remains.string()));
  }
  Death death = load_exit(remains);
  death.lane = *lane;
  death.remains = remains;
  death.log = read_if_present(log_in(remains)).value_or("");
  const std::optional<std::filesystem::path> input = input_in(remains);
  if (!input) return death;

  death.input = read_if_present(*input);
  if (lane == Lane::properties) {
    // midden-props names a counterexample after its property.
    const std::string seed = remains.extension().string().substr(1);
    death.batch = {input->stem(), std::strtoull(seed.c_str(), nullptr, 10), cases_per_batch};
  }
  return death;
}

}  // namespace midden::fuzz
