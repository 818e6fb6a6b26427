// Decides whether a child process died because of the machine, rather than because of the
// collector.

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "support/environment_error.h"
#include "support/process.h"

namespace midden::inline support {

struct MachineTrouble {
  std::string cause;       // follows the program's name: "was stopped from outside by SIGTERM"
  bool is_signal = false;  // it was a signal, so the same run may well succeed next time
};

// Given a process that failed, returns the trouble if it was ended from outside, or if its log
// shows that the machine refused it something. Returns nothing if the process had already reported
// a failure of its own, because that failure still counts.
std::optional<MachineTrouble> trouble_behind(ExitStatus status, std::string_view log);

// The same for one of the suite's own programs, for which exit status 2 also means trouble.
std::optional<MachineTrouble> trouble_behind_tool(ExitStatus status, std::string_view log);

// Describes a process that died before it began its work. That is never the collector's fault.
MachineTrouble failure_to_start(ExitStatus status, std::string_view log);

// Whether this process, and so each of its children, has a finite limit such as RLIMIT_AS.
bool has_limit(int resource);

EnvironmentError error_of(const std::filesystem::path& program, const MachineTrouble& trouble);

}  // namespace midden::inline support
