#include "policy/pacer.h"

#include "midden/internal/check.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {
namespace {

// More than any machine has, and little enough that no policy overflows.
constexpr std::size_t max_external_bytes = std::size_t{1} << 48U;

}  // namespace

Pacer::Pacer(const Config& config, std::size_t capacity_bytes)
    : rules_{config.block_bytes, config.min_nursery_bytes, config.max_nursery_bytes,
             config.min_old_growth_bytes, config.old_growth_percent},
      pace_(policy::first_pace(rules_, config.initial_nursery_bytes, capacity_bytes)) {}

std::optional<CycleRequest> Pacer::due_cycle() const {
  if (!policy::cycle_is_due(pace_)) return std::nullopt;

  if (major_is_due()) {
    const bool mostly_external =
        policy::external_growth(pace_, external_bytes()) > pace_.old_growth;
    return CycleRequest{Collection::major,
                        mostly_external ? Cause::external_bytes : Cause::old_growth};
  }
  const bool mostly_external = pace_.external_added > pace_.allocated;
  return CycleRequest{Collection::minor,
                      mostly_external ? Cause::external_bytes : Cause::nursery_full};
}

void Pacer::charge_external(std::size_t bytes) {
  MIDDEN_CHECK(bytes <= max_external_bytes - external_bytes(), "external bytes stay under 2^48");
  external_bytes_.fetch_add(bytes, std::memory_order_relaxed);
  pace_ = policy::after_external_allocation(pace_, bytes);
}

void Pacer::refund_external(std::size_t bytes) {
  const std::size_t before = external_bytes_.fetch_sub(bytes, std::memory_order_relaxed);
  MIDDEN_CHECK(bytes <= before, "no more external bytes are removed than were added");
}

bool Pacer::is_cramped(std::size_t old_bytes, std::size_t room_bytes) const {
  const std::size_t live_bytes = old_bytes + external_bytes();
  return policy::fit_to_room(rules_, rules_.max_nursery, room_bytes) != rules_.max_nursery ||
         policy::old_growth_budget(rules_, live_bytes, room_bytes) !=
             policy::old_growth_budget(rules_, live_bytes, SIZE_MAX);
}

void Pacer::after_cycle(const CycleYield& yield) {
  const policy::Aftermath<std::size_t> left{.small_survivors = yield.small_survivor_bytes,
                                            .old_growth = yield.old_growth_bytes,
                                            .early_growth = yield.early_growth_bytes,
                                            .old = yield.old_bytes,
                                            .external = external_bytes(),
                                            .room = yield.room_bytes};
  const policy::PacingRules rules = policy::shared_among(rules_, yield.allocating_mutators);
  pace_ = yield.kind == Collection::minor ? policy::after_minor(rules, pace_, left)
                                          : policy::after_major(rules, left);
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
