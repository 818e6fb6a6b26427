#include "repro/launch/process.h"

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

namespace midden::repro {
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

Process::Process(const Command& command) : memory_limit_bytes_(command.memory_limit_bytes) {
  Child child = spawn(command);
  id_ = child.id;
  output_.pipe = std::move(child.output);
  errors_.pipe = std::move(child.errors);
}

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
  }
  return status_;
}

void Process::send(int signal) const {
  if (!status_) kill(id_, signal);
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
  if (!std::exchange(out_of_memory_, true)) {
    send(SIGABRT);
  } else if (bytes > memory_limit_bytes_ + memory_limit_bytes_ / 2) {
    send(SIGKILL);
  }
}

void Process::reap() {
  kill(-id_, SIGKILL);  // before the wait, while no other process can have this ID
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(id_, &status, 0));
  status_ = WIFSIGNALED(status) ? ExitStatus{.signal = WTERMSIG(status)}
                                : ExitStatus{.code = WEXITSTATUS(status)};
  status_->out_of_memory = out_of_memory_ && !status_->succeeded();
}

ProcessResult run_process(const Command& command, milliseconds time_limit, const OutputSink& sink) {
  Process process(command);
  ProcessResult result;
  Clock::time_point deadline = Clock::now() + time_limit;
  std::optional<ExitStatus> status;
  while (!status) {
    status = process.wait_for_news(time_until(deadline));
    if (sink) {
      const Clock::time_point start = Clock::now();
      sink(process.take_output());
      deadline += Clock::now() - start;  // a slow reader, such as a pager, is not a slow child
    }
    if (!status && Clock::now() >= deadline) {
      process.send(std::exchange(result.timed_out, true) ? SIGKILL : SIGABRT);
      deadline = Clock::now() + time_for_last_words;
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

}  // namespace midden::repro
