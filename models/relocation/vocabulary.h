// The types in the relocation protocol, and how each is printed. Zero is each type's default value.

#pragma once

#include <fmt/format.h>

#include <array>

#include "midden/relocation_events.h"

namespace midden::models {

using relocation::Address;
using relocation::Helper;  // a thread of the collector's WorkerPool

// An object's identity, which stays the same when it moves. The collector has no such thing.
enum class Object : std::uint64_t { none };
// A root, or a slot of an object. A slot also keeps its identity when its object moves.
enum class Slot : std::uint64_t {};
enum class Id : std::uint64_t { none };
enum class Block : std::uint64_t {};

// What an address is being used for.
enum class Use : std::uint8_t {
  free,
  held,       // an object that is not being collected
  condemned,  // an object that will die unless the trace reaches it
  kept,       // a condemned object that was marked, and so stays where it is
  forwarded,  // the old copy of an object that has moved
  draft,      // a new copy that only the helper which made it can see so far
};

enum class Phase : std::uint8_t {
  running,  // no cycle is in progress

  // The phases of a trace.
  condemning,  // choosing the objects to collect, and marking the pinned ones
  tracing,     // copying or marking the reachable objects
  settling,    // updating weak slots and IDs, now that the survivors are known

  // The phases of a compaction.
  reserving,   // setting aside the destination blocks
  aborted,     // the compaction gave up, and has released those blocks
  evacuating,  // copying objects
  rewriting,   // updating slots and IDs
};

inline std::string print(Address address) {
  return address == Address::null ? "null" : fmt::format("{:#x}", fmt::underlying(address));
}
inline std::string print(Helper helper) { return fmt::format("h{}", fmt::underlying(helper)); }
inline std::string print(Object object) {
  return object == Object::none ? "none" : fmt::format("#{}", fmt::underlying(object));
}
inline std::string print(Slot slot) { return fmt::format("s{}", fmt::underlying(slot)); }
inline std::string print(Id id) {
  return id == Id::none ? "none" : fmt::format("id{}", fmt::underlying(id));
}
inline std::string print(Block block) { return fmt::format("b{}", fmt::underlying(block)); }
inline std::string print(bool truth) { return truth ? "yes" : "no"; }

inline std::string print(Use use) {
  constexpr std::array names{"free", "held", "condemned", "kept", "forwarded", "draft"};
  return names.at(fmt::underlying(use));
}

inline std::string print(Phase phase) {
  constexpr std::array names{"running",   "condemning", "tracing",    "settling",
                             "reserving", "aborted",    "evacuating", "rewriting"};
  return names.at(fmt::underlying(phase));
}

}  // namespace midden::models
