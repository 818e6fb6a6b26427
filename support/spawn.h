// How a program is started. process.h watches over it from then on.

#pragma once

#include <sys/types.h>

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "support/descriptor.h"

namespace midden::inline support {

struct Command {
  std::filesystem::path program;  // looked up in PATH if it has no slash
  std::vector<std::string> arguments{};
  std::vector<std::string> environment{};  // NAME=value, or NAME to unset; over the parent's
  std::string input{};                     // all of stdin
  // Past this much resident memory the child gets SIGABRT, and then SIGKILL. Zero: no limit.
  std::size_t memory_limit_bytes = 0;
};

std::string_view name_of_variable(std::string_view assignment);

struct Child {
  pid_t id;
  Descriptor output;  // the reading ends of its stdout and its stderr
  Descriptor errors;
};

// The child gets a process group of its own, so that Ctrl-C reaches only the parent. The kernel
// kills it when the calling thread ends, however that happens. The caller must reap it. It
// inherits no signal's disposition, and from now on this process does not ignore SIGCHLD.
//
// Throws std::system_error if the program cannot be started.
Child spawn(const Command& command);

// Becomes the command, on this process's terminal. Its `input` is not used.
[[noreturn]] void replace_process(const Command& command);

}  // namespace midden::inline support
