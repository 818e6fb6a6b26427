#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lox/syntax.h"

namespace lox {

// Parses `source` into an empty program, and returns one line for each error. A program with errors
// must not be run.
std::vector<std::string> parse(std::string_view source, Program& program);

}  // namespace lox
