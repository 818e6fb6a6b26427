// Counts what is live in a stopped heap, by loads from the roots. It takes no figure from the
// collector's own trace, and keeps nothing between two counts.

#pragma once

#include <cstdint>
#include <span>

#include "midden/gc.h"
#include "repro/oracle/midden/layouts.h"
#include "repro/runner/objects.h"

namespace midden::repro {

// Whether the objects of queued finalizers count as roots.
enum class Queue : std::uint8_t { held, drained };

// Reachable objects, with their IDs, their finalizers and the external bytes that they own.
// External bytes that no object owns are live too.
std::uint64_t count_live_bytes(Mutator& leader, const WordCodec& codec,
                               std::span<const RootSnapshot> roots, const Graveyard& graveyard,
                               Queue queue);

}  // namespace midden::repro
