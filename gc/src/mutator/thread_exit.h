// Detaches the mutators of a thread that ends with some attached. Every pause would wait for them.

#pragma once

#include "mutator/thread_record.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// For the calling thread's record. False if the OS refuses.
bool watch_for_thread_exit(ThreadRecord& self);

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
