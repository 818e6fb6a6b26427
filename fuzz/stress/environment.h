// The variables that midden-stress inherits, and that its runs would too.

#pragma once

#include <string>
#include <vector>

namespace midden::stress {

// Unsets the instruments' variables, so that a plain run is plain. Overrides any option that would
// keep a sanitiser's report from stderr. Call it before any thread starts.
void clean_environment();

// NAME=value, for the heap's settings that every run gets from this process. A replay needs them.
std::vector<std::string> inherited_heap_settings();

}  // namespace midden::stress
