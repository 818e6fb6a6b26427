// Repeats a property whose failure its scenario alone does not show, such as two runs that
// disagree.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "fuzz/folder/bug.h"
#include "fuzz/folder/build.h"
#include "repro/launch/launcher.h"

namespace midden::fuzz {

// Throws EnvironmentError as a launcher does.
Verdict run_batch(const PropertyBatch& batch, const Build& build,
                  const repro::Supervision& supervision);

// What midden-props said of the assertion that failed. Empty if none did.
std::vector<std::string> complaint_in(std::string_view log);

}  // namespace midden::fuzz
