// Which of a program's functions a report points at.

#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace midden::stress {

// Functions, the innermost first. Without symbols, a call goes by its module and offset.
using CallPath = std::vector<std::string>;

// For a report of a stale access: the program's own calls, from the one that faulted out to the
// function that was also running at the collection. That function held the stale pointer, so two
// bugs that fault in one helper have different paths.
//
// For any other report: the first of the program's own functions, if there is one.
CallPath culprits_in(std::string_view report);

}  // namespace midden::stress
