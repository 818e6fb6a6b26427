// Runs each property once, in a props-worker. The sanitisers live in that child process, so its
// crash still gets a report, and a machine that will not let them start gets no blame for the
// collector.

#pragma once

#include <string>
#include <vector>

#include "props/cli/results.h"
#include "props/options.h"
#include "support/process.h"

namespace midden::props {

// GoogleTest's own output goes to `show`. Throws EnvironmentError for the machine's trouble,
// unless a test had failed before it.
void run_round(const Options& options, const std::vector<std::string>& gtest_flags,
               const OutputSink& show, Results& results);

}  // namespace midden::props
