#include "support/process.h"

#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <fstream>
#include <system_error>
#include <utility>

#include "support/signal_guard.h"

namespace midden::inline support {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

// A grandchild may hold the pipes open, so their closing is only a hint that the child has ended.
constexpr milliseconds reap_interval = 50ms;
constexpr milliseconds time_for_last_words = 2s;

void read_some(Descriptor& pipe, std::string& text) {
  std::array<char, 65536> chunk;
  const auto bytes = TEMP_FAILURE_RETRY(read(pipe.number(), chunk.data(), chunk.size()));
  if (bytes <= 0) {
    pipe = {};
    return;
  }
  text.append(chunk.data(), static_cast<std::size_t>(bytes));
  if (text.size() > 2 * Process::kept_bytes) text.erase(0, text.size() - Process::kept_bytes);
}

milliseconds time_until(Clock::time_point deadline) {
  return std::max(0ms, std::chrono::ceil<milliseconds>(deadline - Clock::now()));
}

}  // namespace

Process::Process(const Command& command) : Process(spawn(command), command.memory_limit_bytes) {}

Process::Process(Child child, std::size_t memory_limit_bytes)
    : id_(child.id),
      memory_limit_bytes_(memory_limit_bytes),
      running_time_(child.id),
      output_{std::move(child.output), {}},
      errors_{std::move(child.errors), {}} {}

Process::~Process() {
  if (!status_) reap();
}

std::optional<ExitStatus> Process::wait_for(milliseconds patience) {
  const Clock::time_point deadline = Clock::now() + patience;
  while (!wait_for_news(time_until(deadline)) && Clock::now() < deadline) continue;
  return status_;
}

std::optional<ExitStatus> Process::wait_for_news(milliseconds patience) {
  if (status_) return status_;
  gather(std::min(patience, reap_interval));
  if (has_ended()) {
    reap();
    while (gather(0ms)) continue;
  } else {
    enforce_memory_limit();
    const milliseconds now = running_time();
    if (aborted_at_ && now >= *aborted_at_ + time_for_last_words) send(SIGKILL);
  }
  return status_;
}

void Process::abort() {
  if (status_ || aborted_at_) return;
  aborted_at_ = running_time();
  sigqueue(id_, SIGABRT, {.sival_int = supervisor_mark});
}

void Process::send(int signal) {
  if (status_) return;
  sent_.set(static_cast<std::size_t>(signal));
  kill(id_, signal);
}

std::string Process::take_output() { return std::exchange(output_.text, {}); }
std::string Process::take_errors() { return std::exchange(errors_.text, {}); }

bool Process::gather(milliseconds patience) {
  std::array<pollfd, 2> pipes{
      {{output_.pipe.number(), POLLIN, 0}, {errors_.pipe.number(), POLLIN, 0}}};
  // With both pipes closed the child is most likely a moment from its end.
  const bool closing = !output_.pipe.is_open() && !errors_.pipe.is_open();
  const milliseconds timeout = closing ? std::min(patience, 1ms) : patience;
  if (poll(pipes.data(), pipes.size(), static_cast<int>(timeout.count())) <= 0) return false;
  if (pipes[0].revents != 0) read_some(output_.pipe, output_.text);
  if (pipes[1].revents != 0) read_some(errors_.pipe, errors_.text);
  return true;
}

bool Process::has_ended() const {
  siginfo_t info{};
  if (waitid(P_PID, static_cast<id_t>(id_), &info, WEXITED | WNOHANG | WNOWAIT) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot wait for a child");
  }
  return info.si_pid != 0;
}

// An rlimit would not do: sanitisers and heaps reserve terabytes that they never touch.
void Process::enforce_memory_limit() {
  if (memory_limit_bytes_ == 0) return;
  std::size_t mapped_pages = 0;
  std::size_t resident_pages = 0;
  std::ifstream("/proc/" + std::to_string(id_) + "/statm") >> mapped_pages >> resident_pages;
  const std::size_t bytes = resident_pages * static_cast<std::size_t>(getpagesize());
  if (bytes <= memory_limit_bytes_) return;
  out_of_memory_ = true;
  abort();
  if (bytes > memory_limit_bytes_ + memory_limit_bytes_ / 2) send(SIGKILL);
}

void Process::reap() {
  kill(-id_, SIGKILL);  // before the wait, while no other process can have this ID
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(id_, &status, 0));
  status_ = WIFSIGNALED(status) ? ExitStatus{.signal = WTERMSIG(status)}
                                : ExitStatus{.code = WEXITSTATUS(status)};
  status_->out_of_memory = out_of_memory_ && !status_->succeeded();
  const int signal = status_->signal;
  status_->from_outside = signal != 0 && !sent_.test(static_cast<std::size_t>(signal)) &&
                          std::ranges::count(crash_signals, signal) == 0;
}

ProcessResult run_process(const Command& command, milliseconds time_limit, const OutputSink& sink) {
  return run_process(command, [&](milliseconds time) { return time >= time_limit; }, sink);
}

ProcessResult run_process(const Command& command, const HangTest& has_hung,
                          const OutputSink& sink) {
  Process process(command);
  ProcessResult result;
  std::optional<ExitStatus> status;
  while (!status) {
    status = process.wait_for_news(reap_interval);
    if (sink) {
      sink(process.take_output());
      process.excuse_delay();  // a slow reader, such as a pager, is not a slow child
    }
    if (!status && !process.was_aborted() && has_hung(process.running_time())) {
      result.timed_out = true;
      process.abort();
    }
  }
  result.status = *status;
  result.output = process.take_output();
  result.errors = process.take_errors();
  return result;
}

std::string output_of(const Command& command, milliseconds time_limit) {
  std::string output;
  const ProcessResult result =
      run_process(command, time_limit, [&](std::string_view part) { output += part; });
  if (result.status.succeeded()) return output;
  throw std::runtime_error(command.program.string() +
                           (result.timed_out ? " took too long" : " failed: " + result.errors));
}

}  // namespace midden::inline support
