#include "bench/driver/tool.h"

#include <fmt/format.h>

namespace midden::bench {
namespace {

std::string trimmed(std::string text) { return text.erase(text.find_last_not_of(" \n") + 1); }

}  // namespace

std::string output_of(const Command& command, const std::string& failure) {
  const ProcessResult result = run_process(command, child_time_limit);
  if (result.status.succeeded()) return trimmed(result.output);
  throw std::runtime_error(fmt::format("{}: {}", failure, explain_failure(result)));
}

std::string explain_failure(const ProcessResult& result) {
  if (result.timed_out) return fmt::format("no end after {} minutes", child_time_limit.count());
  const std::string words = trimmed(result.output + result.errors);
  if (result.status.signal != 0) {
    return trimmed(fmt::format("ended by signal {}\n{}", result.status.signal, words));
  }
  return words.empty() ? fmt::format("exit status {}", result.status.code) : words;
}

}  // namespace midden::bench
