// The process in which one scenario runs. The tools start it; its command line is theirs alone:
//
//   runner-FLAVOUR [--json] [--trace] [--relocations] [--stop-at-line N] [--stop-at-cycle N]
//                  [--draw CYCLE] [--choices | --timeline] [--schedules N --first-seed S] FILE
//
// With --json the outcome is one line on stdout, and the exit status is 0 whatever the verdict. A
// runner that dies leaves a shorter line, with its position and its probes. With --schedules there
// is a run and a line for each, up to the first finding. Heartbeats (heartbeat.h) come in between.

#pragma once

#include "repro/runner/run.h"
#include "repro/scenario/flavour.h"

namespace midden::repro {

// The functions of run.h, as one flavour has them.
struct LinkedRunner {
  Flavour flavour;
  Outcome (*run)(const Scenario&, RunListener*);
  ProbeCounts (*probes_so_far)();
};

int serve(int argc, char** argv, const LinkedRunner& runner);

}  // namespace midden::repro
