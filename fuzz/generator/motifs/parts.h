// The parts that motifs share.

#pragma once

#include <concepts>
#include <cstdint>

#include "fuzz/generator/writer.h"

namespace midden::fuzz::motifs {

using repro::Op;
using repro::Root;
using repro::RootKind;
using repro::Shape;
using repro::Step;
using Kind = Writer::Kind;

void up_to(std::uint32_t times, Writer& writer, std::invocable auto action) {
  for (std::uint32_t left = writer.random().between(1, times); left > 0; --left) action();
}

void maybe_stray(Writer& writer);
void collect(Writer& writer);
// Makes everything that is alive old.
void tenure(Writer& writer);
void drop(Writer& writer, Root root);
void store(Writer& writer, Root holder, Root value);
// Leaves a new object reachable through the holder alone.
void hang_new_object(Writer& writer, Root holder);
// Gives the object something that the collector keeps on the side.
void watch(Writer& writer, Root object);
// Objects that take up blocks quickly, and give the oracle little to read.
Step draw_ballast(Writer& writer, Op op, std::uint64_t total_bytes);

}  // namespace midden::fuzz::motifs
