// Child processes that never outlive their parent.
//
//   const ProcessResult result = run_process({.program = "git", .arguments = {"status"}}, 5s);

#pragma once

#include <sys/types.h>

#include <bitset>
#include <chrono>
#include <csignal>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "support/descriptor.h"
#include "support/running_time.h"
#include "support/spawn.h"

namespace midden::inline support {

struct ExitStatus {
  int code = 0;                // meaningful if no signal ended the process
  int signal = 0;              // the one that did
  bool out_of_memory = false;  // it was stopped at its command's limit
  bool from_outside = false;   // the signal is none that a crash gives, and was not sent from here

  bool succeeded() const { return code == 0 && signal == 0; }
};

// Watches over a child that spawn() started.
class Process {
 public:
  // Of each stream, the last this many bytes that nobody has taken are kept, at least.
  static constexpr std::size_t kept_bytes = 4U << 20U;

  // Throws as spawn() does.
  explicit Process(const Command& command);
  // Kills the child's group.
  ~Process();

  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  // Gathers output until the child ends or the time is up. A child blocks once a pipe is full, so
  // call this often. Zero does not wait.
  std::optional<ExitStatus> wait_for(std::chrono::milliseconds patience);
  // As wait_for, but returns early once it has read anything, and may for no reason. Whoever takes
  // the output after each call loses none, however fast it comes.
  std::optional<ExitStatus> wait_for_news(std::chrono::milliseconds patience);

  // The clock by which to judge a hang (running_time.h). It runs only while the child is waited for
  // often.
  std::chrono::milliseconds running_time() { return running_time_.read(); }
  // Leaves the time since the last wait out of that, as the caller was keeping the child waiting.
  void excuse_delay() { running_time_.skip(); }

  // The child gets SIGABRT, so that it can say where it was. If it is still there after a few
  // seconds of running time, a later wait kills it.
  void abort();
  bool was_aborted() const { return aborted_at_.has_value(); }

  void send(int signal);
  pid_t id() const { return id_; }

  // What has been gathered from stdout and from stderr, since each was last taken.
  std::string take_output();
  std::string take_errors();

 private:
  struct Stream {
    Descriptor pipe;  // closed at end of file
    std::string text;
  };

  Process(Child child, std::size_t memory_limit_bytes);

  // Reads once from each pipe that is ready in time. False if neither was.
  bool gather(std::chrono::milliseconds patience);
  bool has_ended() const;
  void enforce_memory_limit();
  // Kills what is left of the group, and collects the child's status.
  void reap();

  pid_t id_ = 0;
  std::size_t memory_limit_bytes_;
  RunningTime running_time_;
  std::optional<std::chrono::milliseconds> aborted_at_;
  std::bitset<NSIG> sent_;
  bool out_of_memory_ = false;
  Stream output_;
  Stream errors_;
  std::optional<ExitStatus> status_;
};

struct ProcessResult {
  ExitStatus status;
  bool timed_out = false;
  std::string output;  // empty if a sink took it
  std::string errors;
};

// Gets all of a child's stdout, in order, and an empty part now and then while there is none.
using OutputSink = std::function<void(std::string_view)>;

// Runs a command to its end, or aborts it once its running time has reached the limit.
ProcessResult run_process(const Command& command, std::chrono::milliseconds time_limit,
                          const OutputSink& sink = {});

// Is given a child's running time after each call of the sink, and says whether it has hung.
using HangTest = std::function<bool(std::chrono::milliseconds)>;

ProcessResult run_process(const Command& command, const HangTest& has_hung, const OutputSink& sink);

// The stdout of a command that must succeed. Throws std::runtime_error, with its stderr, if not.
std::string output_of(const Command& command, std::chrono::milliseconds time_limit);

}  // namespace midden::inline support
