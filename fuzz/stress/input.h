// The standard input that every run is given.

#pragma once

#include <chrono>
#include <functional>
#include <string>

namespace midden::stress {

// All of this process's own, unless that is a terminal.
//
// A CI job or ssh may leave stdin open and never write to it. So after a short silence this asks
// `is_needed`, and if the program reads no input, goes on without. Otherwise it waits, and throws
// std::runtime_error after a silence of `patience`. It also throws if the input is too long, or
// cannot be read.
std::string read_input(std::chrono::seconds patience, const std::function<bool()>& is_needed);

// The file that a replay can take the input from. Empty for a pipe, which no command can repeat.
std::string name_of_input(const std::string& input);

}  // namespace midden::stress
