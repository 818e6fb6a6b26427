#include "repro/runner/forked_child.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <sstream>
#include <system_error>
#include <thread>

#include "repro/report/outcome_json.h"
#include "repro/report/report.h"
#include "repro/runner/cancellation_hold.h"
#include "repro/scenario/limits.h"
#include "support/raw_output.h"
#include "support/signal_guard.h"

namespace midden::repro {
namespace {

constexpr std::chrono::microseconds child_poll_interval{500};
constexpr std::size_t max_error_lines = 24;

int outcome_descriptor = -1;  // set only in a child

int require_success(int result, const char* what) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), what);
  return result;
}

Descriptor make_memory_file() {
  return Descriptor(require_success(memfd_create("child", MFD_CLOEXEC), "cannot make a file"));
}

std::string contents_of(const Descriptor& file) {
  std::string text;
  std::array<char, 4096> chunk{};
  while (true) {
    const ssize_t bytes =
        pread(file.number(), chunk.data(), chunk.size(), static_cast<off_t>(text.size()));
    if (bytes <= 0) return text;
    text.append(chunk.data(), static_cast<std::size_t>(bytes));
  }
}

std::chrono::nanoseconds cpu_time_of_process(pid_t id) {
  clockid_t clock{};
  timespec used{};
  if (clock_getcpuclockid(id, &clock) == 0) clock_gettime(clock, &used);
  return std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec);
}

Outcome death_of_child(const char* invariant, std::string cause, const std::string& errors) {
  Finding finding{invariant, invariant, std::nullopt, "", {std::move(cause)}};
  std::istringstream lines(errors);
  for (std::string line; finding.evidence.size() <= max_error_lines && std::getline(lines, line);)
    finding.evidence.push_back(line);
  return {.finding = std::move(finding)};
}

// If something outside killed the child, that says nothing about the collector. The whole run then
// ends with no verdict.
void pass_on_outside_signal(int status, const std::string& errors) {
  if (WIFSIGNALED(status) && std::ranges::count(crash_signals, WTERMSIG(status)) == 0) {
    exit_for_outside_signal(WTERMSIG(status));
  }
  if (WIFEXITED(status) && WEXITSTATUS(status) == exit_no_verdict) {
    write_raw(STDERR_FILENO, errors);
    std::_Exit(exit_no_verdict);
  }
}

}  // namespace

ForkedChild::ForkedChild(const std::function<Outcome()>& body)
    : outcome_(make_memory_file()), errors_(make_memory_file()) {
  // There is no CancellationHold here, because the collector's fork handlers must keep a
  // cancellation pending by themselves.
  id_ = require_success(fork(), "cannot fork");
  if (id_ != 0) return;

  const CancellationHold hold;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  outcome_descriptor = outcome_.number();
  // The tools would mistake the child's output for the run's.
  dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
  dup2(errors_.number(), STDERR_FILENO);
  conclude(body());
}

bool ForkedChild::is_this_process() { return outcome_descriptor >= 0; }

void ForkedChild::conclude(const Outcome& outcome) {
  write_raw(outcome_descriptor, print_outcome(outcome));
  std::_Exit(EXIT_SUCCESS);
}

// This measures idle time by counting polls instead of reading a clock, so that a busy or suspended
// machine does not look like a hang.
std::optional<int> ForkedChild::await_status() const {
  int status = 0;
  bool is_stopped = false;
  std::chrono::nanoseconds cpu_time{};
  for (std::chrono::nanoseconds idle{}; idle < max_child_idle_time && cpu_time < max_child_cpu_time;
       idle += child_poll_interval) {
    const pid_t changed = waitpid(id_, &status, WNOHANG | WUNTRACED | WCONTINUED);
    if (require_success(changed, "cannot wait") == id_) {
      if (WIFEXITED(status) || WIFSIGNALED(status)) return status;
      is_stopped = WIFSTOPPED(status);
    }
    std::this_thread::sleep_for(child_poll_interval);
    const std::chrono::nanoseconds before = std::exchange(cpu_time, cpu_time_of_process(id_));
    if (is_stopped || cpu_time != before) idle = {};
  }
  kill(id_, SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(id_, &status, 0));
  return std::nullopt;
}

Outcome ForkedChild::await() const {
  const CancellationHold hold;
  const std::optional<int> status = await_status();
  const std::string errors = contents_of(errors_);
  if (!status)
    return death_of_child("hang-in-child", "the child of the fork stopped making progress", errors);
  pass_on_outside_signal(*status, errors);
  std::optional<Outcome> outcome = parse_outcome(contents_of(outcome_));
  if (*status != 0 || !outcome) {
    const std::string end = WIFSIGNALED(*status) ? fmt::format("signal {}", WTERMSIG(*status))
                                                 : fmt::format("status {}", WEXITSTATUS(*status));
    return death_of_child("crash-in-child", "the child of the fork ended with " + end, errors);
  }
  if (outcome->finding) {
    outcome->finding->signature += " in child";
    outcome->finding->evidence.emplace_back("this was in the child of the fork");
  }
  return std::move(*outcome);
}

}  // namespace midden::repro
