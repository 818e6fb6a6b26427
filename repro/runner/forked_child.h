// Forks a child process, and brings its outcome back to the parent.

#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>

#include "repro/scenario/outcome.h"
#include "support/descriptor.h"

namespace midden::repro {

class ForkedChild {
 public:
  // Forks. The child calls `body`, and passes the result to conclude. Throws std::system_error.
  explicit ForkedChild(const std::function<Outcome()>& body);

  // The parent calls this once. If the child crashes or hangs, the outcome has a finding for that.
  Outcome await() const;

  // Returns whether the calling process is such a child.
  static bool is_this_process();
  // The child calls this to hand its outcome to the parent and exit.
  [[noreturn]] static void conclude(const Outcome& outcome);

 private:
  // Returns the child's wait status, or nothing if it hung and had to be killed.
  std::optional<int> await_status() const;

  // These are files in memory. Pipes would not do: the children of other threads would inherit
  // them, and keep them open.
  Descriptor outcome_;
  Descriptor errors_;
  pid_t id_ = 0;
};

}  // namespace midden::repro
