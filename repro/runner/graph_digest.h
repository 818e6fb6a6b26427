#pragma once

#include <cstdint>
#include <span>

#include "repro/runner/objects.h"

namespace midden::repro {

// Covers the objects that the roots reach by strong edges, and how they are linked. It holds no
// address, so no collection may change it. Requires that no other thread is running.
std::uint64_t digest_of_graph(std::span<const Word> roots, const WordCodec& codec);

}  // namespace midden::repro
