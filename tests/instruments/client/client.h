// A small runtime, as a program of its own, since instruments speak of the whole process.
//
//   instrumented-client PART [COUNT]

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "midden/gc.h"

namespace client {

using midden::Member;
using midden::Mutator;
using midden::Rooted;

struct Pair {
  Member<Pair*> next;
  std::uint64_t value;

  static constexpr midden::Layout layout() { return {"Pair", {offsetof(Pair, next)}}; }
};

using Pairs = midden::Array<Member<Pair*>>;

struct Part {
  std::string_view name;
  // Gives a number to print.
  std::uint64_t (*play)(Mutator& mutator, std::size_t count);
};

std::span<const Part> sound_parts();
std::span<const Part> mistakes();
std::span<const Part> signal_parts();

// Safepoint.
inline Pair* make_pair(Mutator& mutator, std::uint64_t value) {
  Pair* const pair = mutator.make<Pair>();
  pair->value = value;
  return pair;
}

}  // namespace client
