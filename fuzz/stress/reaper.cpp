#include "fuzz/stress/reaper.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <fstream>

#include "support/signal_guard.h"
#include "support/tool.h"

namespace midden::stress {
namespace {

constexpr std::string_view reaper_flag = "--as-reaper";

// It starts as zeros. It is shared, so that the program's process can fill in `start_error`. Null
// on failure.
Ending* map_ending(const char* path) {
  const Descriptor file(open(path, O_RDWR));
  if (!file.is_open() || ftruncate(file.number(), sizeof(Ending)) != 0) return nullptr;
  void* const memory =
      mmap(nullptr, sizeof(Ending), PROT_READ | PROT_WRITE, MAP_SHARED, file.number(), 0);
  return memory != MAP_FAILED ? static_cast<Ending*>(memory) : nullptr;
}

// Programs often end their own helpers with a signal such as SIGTERM, so that is no failure.
bool is_failure(int status) {
  if (!WIFSIGNALED(status)) return WEXITSTATUS(status) != 0;
  return std::ranges::count(crash_signals, WTERMSIG(status)) != 0;
}

class Reaper {
 public:
  explicit Reaper(Ending& ending) : ending_(ending) {
    sigfillset(&all_signals_);
    sigprocmask(SIG_SETMASK, &all_signals_, nullptr);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGTERM);  // in place of SIGKILL, which would leave daemons behind
  }

  void run(char* const* command) {
    start(command);
    while (reap_the_ended()) {
      siginfo_t signal{};
      if (sigwaitinfo(&all_signals_, &signal) > 0 && signal.si_pid == supervisor_) kill_all();
    }
    ending_.read_input = lseek(STDIN_FILENO, 0, SEEK_CUR) > 0;
  }

 private:
  void start(char* const* command) {
    program_ = fork();
    if (program_ > 0) return;
    if (program_ == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      setpgid(0, 0);
      sigprocmask(SIG_UNBLOCK, &all_signals_, nullptr);
      execvp(command[0], command);
    }
    ending_.start_error = errno;
    _exit(EXIT_SUCCESS);
  }

  // Says whether any process is left.
  bool reap_the_ended() {
    while (true) {
      int status = 0;
      const pid_t child = waitpid(-1, &status, WNOHANG);
      if (child <= 0) return child == 0;
      if (child == program_) {
        program_ = 0;  // the ID may be used again
        ending_.program_ended = true;
        ending_.program_status = status;
      } else if (ending_.orphan_status == 0 && is_failure(status)) {
        ending_.orphan_status = status;
      }
    }
  }

  // Each death makes orphans of the next generation.
  static void kill_all() {
    do {
      std::ifstream children(fmt::format("/proc/self/task/{}/children", getpid()));
      for (pid_t child = 0; children >> child;) kill(child, SIGKILL);
    } while (wait(nullptr) > 0);
  }

  Ending& ending_;
  const pid_t supervisor_ = getppid();
  sigset_t all_signals_{};
  pid_t program_ = 0;
};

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
  Reaper(*ending).run(&arguments[command_index]);
  return EXIT_SUCCESS;
}

}  // namespace midden::stress
