// The runner: the child process in which a scenario runs. Only the tools start it, like this:
//
//   runner-FLAVOUR [--json] [--trace] [--relocations] [--stop-at-line N] [--stop-at-cycle N]
//                  [--draw CYCLE] [--choices | --timeline] [--schedules N --first-seed S] FILE
//
// With --json the outcome is one line on stdout, and the exit status is 0 whatever the verdict. A
// runner that dies prints a shorter line, with its position and its probes. With --schedules it
// makes one run and prints one line for each schedule, up to the first finding. The lines of
// repro/report/runner_lines.h come in between. A campaign keeps copies of its runners, which later
// tools start, so this interface must stay compatible.

#pragma once

#include "repro/runner/run.h"
#include "repro/scenario/flavour.h"

namespace midden::repro {

// The functions of run.h from the flavour that this runner links.
struct LinkedRunner {
  Flavour flavour;
  Outcome (*run)(const Scenario&, RunListener*);
  ProbeCounts (*probes_so_far)();
};

int serve(int argc, char** argv, const LinkedRunner& runner);

}  // namespace midden::repro
