#pragma once

#include "midden/type.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// Whether a word may be the address of a Type: it leads to readable memory that keeps a Type's
// rules. No word makes it fault. It costs a few system calls.
bool may_point_at_type(Word word);

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
