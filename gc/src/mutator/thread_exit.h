// Detaches any mutators that are still attached when their thread exits. Otherwise every later
// pause would wait for them forever.

#pragma once

#include "mutator/thread_record.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// Registers the exit handler for the calling thread, whose record is `self`. Returns false if the
// OS refuses.
bool watch_for_thread_exit(ThreadRecord& self);

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
