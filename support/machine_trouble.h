// Tells a death that the machine caused from one that the collector did.

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "support/environment_error.h"
#include "support/process.h"

namespace midden::inline support {

struct MachineTrouble {
  std::string cause;       // follows the program's name: "was stopped from outside by SIGTERM"
  bool is_signal = false;  // so the same run may well succeed next time
};

// For a process that failed. Null unless it was ended from outside, or its log shows that the
// machine refused it something. A failure that it had reported before that still counts, so then
// this is null too.
std::optional<MachineTrouble> trouble_behind(ExitStatus status, std::string_view log);

// As above, for a program of the suite's, whose status 2 also means that it could not do its work.
std::optional<MachineTrouble> trouble_behind_tool(ExitStatus status, std::string_view log);

// For a process that died before it began its work, whatever the cause.
MachineTrouble failure_to_start(ExitStatus status, std::string_view log);

EnvironmentError error_of(const std::filesystem::path& program, const MachineTrouble& trouble);

}  // namespace midden::inline support
