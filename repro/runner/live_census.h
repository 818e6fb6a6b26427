// Counts the live bytes of a stopped heap, for a soak. It traces from the roots by itself, so that
// the result does not depend on the collector's own trace.

#pragma once

#include <cstdint>
#include <span>

#include "repro/runner/objects.h"

namespace midden::repro {

// The objects of queued finalizers count as roots only if the program is leaving the queue `held`.
enum class Queue : std::uint8_t { held, drained };

// Returns the bytes of the reachable objects, of their IDs and finalizers, and of the external
// memory that they own. A pinned or non-moving object counts as the pages that it touches. External
// bytes that no object owns count as live too.
std::uint64_t count_live_bytes(Mutator& leader, const WordCodec& codec,
                               std::span<const RootSnapshot> roots, const DestructorLog& log,
                               Queue queue);

}  // namespace midden::repro
