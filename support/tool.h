// Wraps a tool's main(), so that the way in which the tool was launched cannot change its verdict.
//
//   int main(int argc, char** argv) {
//     return run_tool("midden-prove", [&] { return parse_and_run(argc, argv); });
//   }

#pragma once

#include <functional>

#include "support/verdict.h"

namespace midden::inline support {

// Returns the exit status that `body` returns. While it runs:
//
// - a closed stdin reads as empty, and a closed stderr discards;
// - children can be waited for, even if SIGCHLD was ignored;
// - a write to a broken pipe, or past the limit on file size, fails instead of killing.
//
// The tool ends with a message and exit_no_verdict if `body` throws, if stdout is closed or loses
// any output, if the limit on CPU time runs out, or on a signal such as SIGTERM that `body` does
// not catch itself. SIGINT still kills, which is how a shell knows to stop its script too.
int run_tool(const char* name, const std::function<int()>& body);

}  // namespace midden::inline support
