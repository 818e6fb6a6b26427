#include "support/machine_trouble.h"

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <fstream>

#include "support/headline.h"
#include "support/lines.h"
#include "support/signal_guard.h"
#include "support/verdict.h"

namespace midden::inline support {
namespace {

bool begins_report(std::string_view line) { return parse_headline(line).has_value(); }

constexpr std::size_t max_quoted_bytes = 2000;
constexpr int usual_tries = 5;
constexpr int tries_despite_stray_signals = 25;

// Whether the machine limits memory. If it does not, a refused mapping means that the collector
// made an absurd request or leaked mappings, which is a finding.
bool is_memory_rationed() {
  constexpr int strict_accounting = 2;
  int overcommit = 0;
  std::ifstream("/proc/sys/vm/overcommit_memory") >> overcommit;
  return has_limit(RLIMIT_AS) || has_limit(RLIMIT_DATA) || overcommit == strict_accounting;
}

std::optional<MachineTrouble> trouble_in(std::string_view line) {
  // signal_guard.cpp prints the first notice, and tool.cpp the second.
  for (const std::string_view notice : {outside_signal_notice, {"stopped by the limit on CPU"}}) {
    if (const std::size_t at = line.find(notice); at != std::string_view::npos) {
      return MachineTrouble{fmt::format("was {}", line.substr(at)), true};
    }
  }
  if (contains_any(line, {"LeakSanitizer has encountered a fatal error"})) {
    return MachineTrouble{
        "could not check for leaks: LeakSanitizer needs ptrace, which strace, a debugger or a "
        "sandbox may deny it"};
  }
  if (contains_any(line, {"what():"}) &&
      contains_any(line, {std::strerror(EAGAIN), std::strerror(EMFILE), std::strerror(ENFILE),
                          std::strerror(ENOSPC), std::strerror(EFBIG)})) {
    return MachineTrouble{fmt::format("met a limit of the machine's: {}", trim(line))};
  }
  if (contains_any(line, {"std::bad_alloc", "needless-oom", "failed to allocate", "out of memory",
                          std::strerror(ENOMEM)}) &&
      is_memory_rationed()) {
    return MachineTrouble{fmt::format(
        "was refused memory, under `ulimit -v`, `ulimit -d` or strict overcommit: {}", trim(line))};
  }
  return std::nullopt;
}

std::string_view usual_sender_of(int signal) {
  switch (signal) {
    case SIGKILL: return "; the OOM killer and `ulimit -t` send that too";
    case SIGXCPU: return "; see `ulimit -t`";
    case SIGXFSZ: return "; see `ulimit -f`";
    default: return "";
  }
}

std::string_view excerpt_of(std::string_view log) {
  log = without_final_newlines(log);
  return log.substr(log.size() - std::min(log.size(), max_quoted_bytes));
}

}  // namespace

bool has_limit(int resource) {
  rlimit limit{};
  return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

std::optional<MachineTrouble> trouble_behind(ExitStatus status, std::string_view log) {
  if (status.out_of_memory) return std::nullopt;
  for (const std::string_view line : split_lines(log)) {
    if (std::optional<MachineTrouble> trouble = trouble_in(line)) return trouble;
    if (begins_report(line)) return std::nullopt;
  }
  if (!status.from_outside) return std::nullopt;
  return MachineTrouble{fmt::format("was {}{}{}", outside_signal_notice, signal_name(status.signal),
                                    usual_sender_of(status.signal)),
                        true};
}

std::optional<MachineTrouble> trouble_behind_tool(ExitStatus status, std::string_view log) {
  std::optional<MachineTrouble> trouble = trouble_behind(status, log);
  if (trouble || status.code != exit_no_verdict) return trouble;
  if (std::ranges::any_of(split_lines(log), begins_report)) return std::nullopt;
  return MachineTrouble{fmt::format("did not run: {}", excerpt_of(log))};
}

MachineTrouble failure_to_start(ExitStatus status, std::string_view log) {
  const std::optional<MachineTrouble> trouble = trouble_behind_tool(status, log);
  if (trouble && trouble->is_signal) return *trouble;
  const std::string_view hint =
      has_limit(RLIMIT_AS) || has_limit(RLIMIT_DATA)
          ? "\nA sanitiser reserves terabytes of addresses, so lift `ulimit -v` and `ulimit -d`."
          : "";
  const std::string end = status.signal != 0 ? fmt::format("signal {}", status.signal)
                                             : fmt::format("status {}", status.code);
  return {fmt::format("could not start, and ended with {}:\n{}{}", end, excerpt_of(log), hint)};
}

EnvironmentError error_of(const std::filesystem::path& program, const MachineTrouble& trouble) {
  // A limit that killed one run will probably kill the next too, perhaps after a long wait, so it
  // gets fewer tries than a stray signal.
  const bool is_stray =
      trouble.is_signal && !contains_any(trouble.cause, {"SIGKILL", "SIGXFSZ", "CPU"});
  return {fmt::format("{} {}", program.string(), trouble.cause),
          is_stray ? tries_despite_stray_signals : usual_tries};
}

}  // namespace midden::inline support
