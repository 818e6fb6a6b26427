// Child processes that never outlive their parent.
//
//   const ProcessResult result = run_process({.program = "git", .arguments = {"status"}}, 5s);

#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "repro/launch/descriptor.h"
#include "repro/launch/spawn.h"

namespace midden::repro {

struct ExitStatus {
  int code = 0;                // meaningful if no signal ended the process
  int signal = 0;              // the one that did
  bool out_of_memory = false;  // it was stopped at its command's limit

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

  void send(int signal) const;
  pid_t id() const { return id_; }

  // What has been gathered from stdout and from stderr, since each was last taken.
  std::string take_output();
  std::string take_errors();

 private:
  struct Stream {
    Descriptor pipe;  // closed at end of file
    std::string text;
  };

  // Reads once from each pipe that is ready in time. False if neither was.
  bool gather(std::chrono::milliseconds patience);
  bool has_ended() const;
  void enforce_memory_limit();
  // Kills what is left of the group, and collects the child's status.
  void reap();

  pid_t id_ = 0;
  std::size_t memory_limit_bytes_;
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

// Runs a command to its end. At the time limit it gets SIGABRT, so that it can say where it was,
// and soon afterwards SIGKILL.
ProcessResult run_process(const Command& command, std::chrono::milliseconds time_limit,
                          const OutputSink& sink = {});

// The stdout of a command that must succeed. Throws std::runtime_error, with its stderr, if not.
std::string output_of(const Command& command, std::chrono::milliseconds time_limit);

}  // namespace midden::repro
