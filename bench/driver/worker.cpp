#include "bench/driver/worker.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "bench/driver/tool.h"
#include "support/installation.h"
#include "support/machine_trouble.h"
#include "support/verdict.h"

namespace midden::bench {
namespace {

constexpr int known_protocol = 1;
// How env(1) says that it found no such program.
constexpr int not_found_status = 127;

constexpr std::array tuning_prefixes{
    "MIDDEN_", "GC_", "MIMALLOC_", "JAVA_TOOL_OPTIONS=", "JDK_JAVA_OPTIONS=", "_JAVA_OPTIONS="};

// An instrument that was left switched on would be measured along with the collector, and so would
// a stray setting of a peer.
Command without_tuning(const Names& words, const Names& more_words) {
  Command command{.program = "env"};
  Names& arguments = command.arguments;
  for (const char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string assignment = *entry;
    const auto is_its_start = [&](const char* prefix) { return assignment.starts_with(prefix); };
    if (std::ranges::any_of(tuning_prefixes, is_its_start)) {
      arguments.push_back("--unset=" + assignment.substr(0, assignment.find('=')));
    }
  }
  arguments.insert(arguments.end(), words.begin(), words.end());
  arguments.insert(arguments.end(), more_words.begin(), more_words.end());
  return command;
}

Json parse_reply(std::string_view line, const std::string& worker) {
  const std::string source = "the worker of " + worker;
  Json reply = parse_json(line, source);
  const Field version = Field(reply, source)["protocol"];
  version.expect(version.json() == known_protocol, std::to_string(known_protocol));
  return reply;
}

ProcessResult run_row(const Command& command, const std::string& worker, const std::string& row) {
  ProcessResult result = run_process(command, child_time_limit);
  if (result.status.succeeded()) return result;
  if (const auto trouble = trouble_behind(result.status, result.output + result.errors)) {
    throw error_of(fmt::format("the row {} of {}", row, worker), *trouble);
  }
  const std::string cause = fmt::format("{}: {}", worker, explain_failure(result));
  const int status = result.status.code;
  if (status == exit_no_verdict || status == not_found_status) {
    throw std::runtime_error(cause);
  }
  throw RowFailure(row, cause);
}

}  // namespace

Worker::Worker(std::string name, const std::filesystem::path& libexec_dir)
    : name_(std::move(name)),
      command_{libexec_dir / "bench-worker"},
      description_(parse_reply(
          output_of(without_tuning(command_, {"describe"}), "cannot start the worker of " + name_),
          name_)),
      catalogue_(description_) {}

Worker Worker::installed() { return {"this build", default_libexec_dir()}; }

Worker Worker::played_by(std::string name, Names command) const {
  Worker other = *this;
  other.name_ = std::move(name);
  other.command_ = std::move(command);
  return other;
}

void Worker::require_row(const std::string& row) const {
  if (catalogue_.find_row(row) != nullptr) return;
  throw std::runtime_error(fmt::format("refused: the row '{}' is missing from {}", row, name_));
}

Sample Worker::run(const std::string& row, const Names& settings) const {
  Names words = command_;
  words.insert(words.end(), {"run", row});
  const Command command = without_tuning(words, settings);
  const Json reply = parse_reply(run_row(command, name_, row).output, name_);
  Sample sample{reply.at("checksum"), reply.at("faults"), reply.at("unmet"), reply.at("metrics")};
  for (const auto& probe : reply.at("probes").items()) {
    sample.values[probe_prefix + probe.key()] = probe.value();
  }
  return sample;
}

double Worker::count_instructions(const std::string& row, const Names& settings) const {
  const Command command = without_tuning(
      {"valgrind", "--quiet", "--tool=cachegrind", "--cache-sim=no", "--branch-sim=yes",
       "--cachegrind-out-file=/dev/stdout", command_.back() + "-stripped", "profile", row},
      settings);
  const std::string profile = run_row(command, name_, row).output;

  // The profile ends with the total of each event, of which instructions are the first.
  constexpr std::string_view label = "\nsummary:";
  const std::size_t totals = profile.rfind(label);
  if (totals == std::string::npos) throw std::runtime_error("Cachegrind gave no summary of " + row);
  return std::stod(profile.substr(totals + label.size()));
}

}  // namespace midden::bench
