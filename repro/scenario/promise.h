// The promises that the oracle checks. Every finding names the promise that was broken.

#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace midden::repro {

// The oracle's checks come in tiers. A run is judged by a chosen tier and all those before it.
enum class Tier : std::uint8_t {
  safety,    // for any collector
  promises,  // for any collector that declares them
  midden,    // only for Midden
};
inline constexpr auto tier_names =
    std::to_array<std::string_view>({"safety", "promises", "midden"});

constexpr std::string_view name_of(Tier tier) { return tier_names[static_cast<std::size_t>(tier)]; }

constexpr std::optional<Tier> tier_named(std::string_view name) {
  const auto* const found = std::ranges::find(tier_names, name);
  if (found == tier_names.end()) return std::nullopt;
  return static_cast<Tier>(found - tier_names.begin());
}

// This environment variable names the last tier that a runner or a worker judges by. If it is not
// set, all three tiers apply.
inline constexpr const char* judge_variable = "MIDDEN_JUDGE";

enum class Promise : std::uint8_t {
  integrity,
  weakness,
  finalization,
  identity,
  execution,

  reclamation,
  footprint,
  release,
  limit,
  room,
  no_thrashing,
  work,

  weak_order,
  placement,
  promotion,
  accounts,
  pacing,
  memory,
  cost,
  reporting,
};

struct PromiseInfo {
  Promise promise;
  Tier tier;
  std::string_view name;
  std::string_view statement;
};

inline constexpr auto promise_table = std::to_array<PromiseInfo>({
    {Promise::integrity, Tier::safety, "integrity", "nothing reachable is lost or changed"},
    {Promise::weakness, Tier::safety, "weakness",
     "a weak reference is not cleared too soon, and never dangles"},
    {Promise::finalization, Tier::safety, "finalization",
     "no finalizer or destructor runs too soon or twice, and none is mislaid"},
    {Promise::identity, Tier::safety, "identity", "an object keeps its ID, and no other has it"},
    {Promise::execution, Tier::safety, "execution",
     "a correct program does not crash, race, leak or hang"},

    {Promise::reclamation, Tier::promises, "reclamation",
     "garbage is gone after a full collection"},
    {Promise::footprint, Tier::promises, "footprint",
     "in a steady state, memory follows live data"},
    {Promise::release, Tier::promises, "release", "memory goes back after live data is dropped"},
    {Promise::limit, Tier::promises, "limit", "all that the heap holds stays near its limit"},
    {Promise::room, Tier::promises, "room", "allocation fails only when live data nears the limit"},
    {Promise::no_thrashing, Tier::promises, "no-thrashing",
     "a limit does not make majors take over"},
    {Promise::work, Tier::promises, "work", "the collector's work follows allocation"},

    {Promise::weak_order, Tier::midden, "weak-order",
     "each cycle frees, clears and queues exactly what the weak order says"},
    {Promise::placement, Tier::midden, "placement", "objects move and age as documented"},
    {Promise::promotion, Tier::midden, "promotion",
     "promotion in place has its evidence, and keeps to its budgets"},
    {Promise::accounts, Tier::midden, "accounts",
     "the statistics, and the sizes that the pacer is given, are true"},
    {Promise::pacing, Tier::midden, "pacing", "a cycle that is due or asked for runs"},
    {Promise::memory, Tier::midden, "memory",
     "blocks are refilled, compacted and returned, and allocation fails only when it must"},
    {Promise::cost, Tier::midden, "cost", "a cycle does no work that it has no reason for"},
    {Promise::reporting, Tier::midden, "reporting", "walks, explanations and warnings are true"},
});

constexpr const PromiseInfo& info_of(Promise promise) {
  return promise_table[static_cast<std::size_t>(promise)];
}
static_assert(std::ranges::all_of(promise_table, [](const PromiseInfo& info) {
  return &info_of(info.promise) == &info;
}));

constexpr std::optional<Promise> promise_named(std::string_view name) {
  const auto* const found = std::ranges::find(promise_table, name, &PromiseInfo::name);
  return found == promise_table.end() ? std::nullopt : std::optional(found->promise);
}

}  // namespace midden::repro
