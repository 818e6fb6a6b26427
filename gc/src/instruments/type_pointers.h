#pragma once

#include "midden/type.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// Returns whether a word could be the address of a Type: it points at readable memory that obeys a
// Type's rules. No value of `word` causes a fault. The check costs a few system calls.
bool may_point_at_type(Word word);

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
