// The child of a real fork, and how its outcome gets back to the run.

#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>

#include "repro/scenario/outcome.h"
#include "support/descriptor.h"

namespace midden::repro {

class ForkedChild {
 public:
  // Forks. The child calls `body`, and concludes with its result. Throws std::system_error.
  explicit ForkedChild(const std::function<Outcome()>& body);

  // In the parent, once. A child that crashes or hangs gives a finding too.
  Outcome await() const;

  static bool is_this_process();
  // In the child: hands the outcome to the parent, and exits.
  [[noreturn]] static void conclude(const Outcome& outcome);

 private:
  // Nothing if the child had to be killed.
  std::optional<int> await_status() const;

  // Files in memory. A pipe would be held open by the children of other threads.
  Descriptor outcome_;
  Descriptor errors_;
  pid_t id_ = 0;
};

}  // namespace midden::repro
