// Runs the properties in rounds, with a new props-worker process for each round.
//
// Only the worker runs under the sanitisers. So midden-props can still report when a property
// crashes, and it can tell a collector bug from a machine on which the sanitisers cannot start.

#pragma once

#include "props/cli/results.h"

namespace midden::props {

struct Request {
  Options options;  // for the first round
  std::optional<std::chrono::seconds>
      time;  // how long to keep starting rounds; empty for one round
  std::vector<std::string> gtest_flags;
  bool json = false;  // if set, GoogleTest's own output is not shown
};

// Stops after the first round that does not pass. Throws EnvironmentError if trouble with the
// machine stops a worker, unless a test had already failed.
Results run_rounds(const Request& request);

}  // namespace midden::props
