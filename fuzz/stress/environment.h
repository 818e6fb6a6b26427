// What midden-stress inherits and passes on to every run: its variables and its standard input.

#pragma once

#include <string>
#include <vector>

#include "fuzz/stress/trial.h"

namespace midden::stress {

// Unsets the instruments' variables, so that a plain run really has no instruments. Overrides any
// option that would keep a sanitiser's report from stderr. Call it before any thread starts.
void clean_environment();

// Returns NAME=value for each heap setting that the runs inherit. A replay command needs them too.
std::vector<std::string> inherited_heap_settings();

// Reads all of this process's standard input, unless that is a terminal.
//
// A CI job or ssh may leave stdin open and never write to it. So after a short silence, this tries
// the subject on an empty line, and stops waiting if the subject does not read it. Throws
// std::runtime_error if the input is too long, is unreadable, or is silent for the time limit.
std::string read_input(Subject subject);

// Returns the file from which a replay can take the same input, or "" if it came from a pipe.
std::string name_of_input(const std::string& input);

}  // namespace midden::stress
