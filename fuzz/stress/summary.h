// Prints the result of midden-stress, as text or as JSON. Both forms end with a newline.

#pragma once

#include <string>

#include "fuzz/stress/stress.h"

namespace midden::stress {

std::string describe_result(const Plan& plan, const Result& result);
std::string print_result_json(const Plan& plan, const Result& result);

}  // namespace midden::stress
