#include "fuzz/stress/reaper.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <fstream>

#include "support/tool.h"

namespace midden::stress {
namespace {

constexpr std::string_view reaper_flag = "--as-reaper";

// Maps the Ending, which starts as zeros, or returns null. The mapping is shared so that the forked
// child can fill in `start_error`.
Ending* map_ending(const char* path) {
  const Descriptor file(open(path, O_RDWR));
  if (!file.is_open() || ftruncate(file.number(), sizeof(Ending)) != 0) return nullptr;
  void* const memory =
      mmap(nullptr, sizeof(Ending), PROT_READ | PROT_WRITE, MAP_SHARED, file.number(), 0);
  return memory != MAP_FAILED ? static_cast<Ending*>(memory) : nullptr;
}

// Programs often end their own child processes with a signal such as SIGTERM, so that does not
// count as a failure.
bool is_failure(ExitStatus status) { return !status.succeeded() && !status.from_outside; }

// Kills every descendant. Each death makes the next generation children of this process.
void kill_all() {
  do {
    std::ifstream children(fmt::format("/proc/self/task/{}/children", getpid()));
    for (pid_t child = 0; children >> child;) kill(child, SIGKILL);
  } while (wait(nullptr) > 0);
}

pid_t start(char* const* command, const sigset_t& blocked, Ending& ending) {
  const pid_t program = fork();
  if (program > 0) return program;
  if (program == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setpgid(0, 0);
    sigprocmask(SIG_UNBLOCK, &blocked, nullptr);
    execvp(command[0], command);
  }
  ending.start_error = errno;
  _exit(EXIT_SUCCESS);
}

void run_and_reap(char* const* command, Ending& ending) {
  const pid_t supervisor = getppid();
  sigset_t all_signals;
  sigfillset(&all_signals);
  sigprocmask(SIG_SETMASK, &all_signals, nullptr);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  prctl(PR_SET_PDEATHSIG, SIGTERM);  // in place of SIGKILL, which would leave daemons behind

  const pid_t program = start(command, all_signals, ending);
  int status = 0;
  for (pid_t child = 0; (child = waitpid(-1, &status, WNOHANG)) >= 0;) {
    if (child == 0) {
      siginfo_t signal{};
      if (sigwaitinfo(&all_signals, &signal) > 0 && signal.si_pid == supervisor) kill_all();
    } else if (child == program && !ending.program_ended) {  // an orphan may reuse the ID later
      ending.program_ended = true;
      ending.program_status = ExitStatus::of_wait(status);
    } else if (ending.orphan_status.succeeded() && is_failure(ExitStatus::of_wait(status))) {
      ending.orphan_status = ExitStatus::of_wait(status);
    }
  }
  ending.read_input = lseek(STDIN_FILENO, 0, SEEK_CUR) > 0;
}

}  // namespace

Command under_reaper(Command program, const MemoryFile& ending) {
  program.arguments.insert(program.arguments.begin(),
                           {std::string(reaper_flag), ending.path(), program.program.string()});
  program.program = "/proc/self/exe";
  return program;
}

std::optional<Ending> take_ending(const MemoryFile& ending) {
  const std::string bytes = ending.take();
  if (bytes.size() != sizeof(Ending)) return std::nullopt;
  Ending taken;
  std::memcpy(&taken, bytes.data(), sizeof taken);
  return taken;
}

std::optional<int> serve_as_reaper(std::span<char*> arguments) {
  constexpr std::size_t command_index = 3;
  if (arguments.size() <= command_index + 1 || arguments[1] != reaper_flag) return std::nullopt;
  Ending* const ending = map_ending(arguments[2]);
  if (ending == nullptr) {
    std::perror(arguments[2]);
    return exit_no_verdict;
  }
  run_and_reap(&arguments[command_index], *ending);
  return EXIT_SUCCESS;
}

}  // namespace midden::stress
