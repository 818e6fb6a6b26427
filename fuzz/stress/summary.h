// A stress run's result, for a person and for a program.

#pragma once

#include <string>

#include "fuzz/stress/stress.h"

namespace midden::stress {

// `input_name` is the file that was the program's stdin, or empty if it has no name. Both give
// whole lines.
std::string describe_result(const Plan& plan, const Result& result, const std::string& input_name);
std::string print_result_json(const Plan& plan, const Result& result,
                              const std::string& input_name);

}  // namespace midden::stress
