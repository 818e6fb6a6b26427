#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lox/syntax.h"

namespace lox {

// Fills an empty program, and gives the errors: a line each. With any, the program must not run.
std::vector<std::string> parse(std::string_view source, Program& program);

}  // namespace lox
