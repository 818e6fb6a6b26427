// The programs that the rows run. Each does a fixed amount of work on the public API, so its
// checksum is the same under every configuration. table.cpp says what each one does.

#pragma once

#include "bench/rows/trial.h"

namespace midden::bench::workloads {

// promotion.cpp
void retain(Trial& trial);
void retain1(Trial& trial);
void retain_wide(Trial& trial);
void retain_wide1(Trial& trial);
void deeplist(Trial& trial);
void churn_alloc(Trial& trial);
void push_cls(Trial& trial);
void asyncpipe(Trial& trial);
void phase_flip(Trial& trial);
void live_prefix(Trial& trial);

// classics.cpp
void ring(Trial& trial);
void ring2(Trial& trial);
void trees(Trial& trial);
void table(Trial& trial);

// lox_programs.cpp
void interp(Trial& trial);
void iso_miss(Trial& trial);

// rounds.cpp
void ephemeral(Trial& trial);
void mixed(Trial& trial);
void high_survival(Trial& trial);
void shared(Trial& trial);
void shared8(Trial& trial);

// reclamation.cpp
void compaction(Trial& trial);
void weak_finalize(Trial& trial);
void buffers(Trial& trial);

}  // namespace midden::bench::workloads
