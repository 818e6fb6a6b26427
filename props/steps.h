// Shorthand for writing a scenario's steps in C++. Arguments come in the same order as in a .scn
// file.

#pragma once

#include "repro/scenario/scenario.h"

namespace midden::props {

using repro::HeapSettings;
using repro::Op;
using repro::Root;
using repro::RootKind;
using repro::Shape;
using repro::Steps;

inline Steps alloc(Root to, Shape shape, std::size_t length = 0) {
  return {
      {.op = Op::alloc, .to = to, .shape = shape, .length = static_cast<std::uint32_t>(length)}};
}

// Puts slot `slot` of the object in `from` into the root `to`.
inline Steps load(Root to, Root from, std::size_t slot) {
  return {{.op = Op::load, .to = to, .from = from, .slot = static_cast<std::uint32_t>(slot)}};
}

// Puts the root `from` into slot `slot` of the object in `to`.
inline Steps store(Root to, std::size_t slot, Root from) {
  return {{.op = Op::store, .to = to, .from = from, .slot = static_cast<std::uint32_t>(slot)}};
}

inline Steps drop(Root root) { return {{.op = Op::drop, .to = root}}; }

// Returns a step that has no operands, such as a collection, `times` over.
inline Steps perform(Op op, std::size_t times = 1) { return Steps(times, repro::Step{.op = op}); }

inline Steps& operator+=(Steps& first, const Steps& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

inline Steps operator+(Steps first, const Steps& second) { return std::move(first += second); }

}  // namespace midden::props
