// Reruns a property test. Some of a property's failures, such as two runs that disagree, cannot be
// shown by replaying a single scenario.

#pragma once

#include "fuzz/folder/build.h"

namespace midden::fuzz {

// Throws EnvironmentError if the machine keeps the batch from running.
Verdict run_batch(const PropertyBatch& batch, const Build& build,
                  const repro::Supervision& supervision);

// Returns the message of the failed assertion in a log of midden-props, or nothing if it has none.
std::vector<std::string> assertion_message_in(std::string_view log);

}  // namespace midden::fuzz
