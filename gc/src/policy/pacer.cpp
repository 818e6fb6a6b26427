#include "policy/pacer.h"

#include "midden/internal/check.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {
namespace {

// The memory that one ID or finalizer takes, including its share of the indexes.
constexpr std::size_t table_entry_bytes = 128;

}  // namespace

Pacer::Pacer(const Config& config, std::size_t capacity_bytes, const EntryCount& entries)
    : rules_{config.block_bytes, config.min_nursery_bytes, config.max_nursery_bytes,
             config.min_old_growth_bytes, config.old_growth_percent},
      pace_(policy::first_pace(rules_, config.initial_nursery_bytes, capacity_bytes)),
      entries_(entries) {}

std::optional<CycleRequest> Pacer::due_cycle() {
  charge_new_entries();
  if (!policy::cycle_is_due(pace_)) return std::nullopt;
  const bool mostly_external = pace_.external_added > pace_.allocated;
  return due_major().value_or(CycleRequest{
      Collection::minor, mostly_external ? Cause::external_bytes : Cause::nursery_full});
}

std::optional<CycleRequest> Pacer::due_major() const {
  const std::size_t external = off_heap_bytes();
  if (policy::growth_is_spent(pace_, external)) {
    const bool mostly_external = policy::external_growth(pace_, external) > pace_.old_growth;
    return CycleRequest{Collection::major,
                        mostly_external ? Cause::external_bytes : Cause::old_growth};
  }
  if (!policy::old_data_is_stale(rules_, pace_)) return std::nullopt;
  return CycleRequest{Collection::major, Cause::turnover};
}

void Pacer::charge_young(std::size_t bytes) {
  charges_.young_bytes += bytes;
  pace_ = policy::after_young_allocation(pace_, bytes);
}

void Pacer::charge_old(std::size_t bytes) {
  charges_.old_bytes += bytes;
  // Charge a small object for its share of the space that a block of such objects would waste.
  const std::size_t per_block = rules_.block / bytes;
  pace_ = policy::after_old_allocation(pace_, per_block == 0 ? bytes : rules_.block / per_block);
}

// IDs and finalizers are charged late, because adding one is not a safepoint and does not take the
// allocation lock.
void Pacer::charge_new_entries() {
  const std::size_t added =
      entries_.ever_added.load(std::memory_order_relaxed) - charges_.table_entries;
  charges_.table_entries += added;
  pace_ = policy::after_external_allocation(pace_, added * table_entry_bytes);
}

void Pacer::charge_external(std::size_t bytes) {
  MIDDEN_CHECK(bytes <= policy::unbounded - external_bytes(), "external bytes stay under 2^48");
  external_bytes_.fetch_add(bytes, std::memory_order_relaxed);
  charges_.external_bytes += bytes;
  pace_ = policy::after_external_allocation(pace_, bytes);
}

void Pacer::refund_external(std::size_t bytes) {
  const std::size_t before = external_bytes_.fetch_sub(bytes, std::memory_order_relaxed);
  MIDDEN_CHECK(bytes <= before, "no more external bytes are removed than were added");
}

bool Pacer::is_cramped(std::size_t old_bytes, std::size_t room_bytes) const {
  const std::size_t live_bytes = old_bytes + off_heap_bytes();
  return policy::fit_to_room(rules_, rules_.max_nursery, room_bytes) != rules_.max_nursery ||
         policy::old_growth_budget(rules_, live_bytes, room_bytes) !=
             policy::old_growth_budget(rules_, live_bytes, SIZE_MAX);
}

bool Pacer::is_bloated(std::size_t live_bytes, std::size_t used_bytes) const {
  return policy::is_bloated(rules_, live_bytes, used_bytes);
}

void Pacer::after_cycle(const CycleYield& yield) {
  charge_new_entries();
  last_yield_ = yield;
  const bool untraced = yield.promotion == Promotion::untraced;
  const policy::Aftermath<std::size_t> left{.allocated = yield.allocated_bytes,
                                            .small_survivors = yield.small_survivor_bytes,
                                            .untraced = untraced ? yield.small_survivor_bytes : 0,
                                            .revived = yield.revived_bytes,
                                            .old_growth = yield.old_growth_bytes,
                                            .early_growth = yield.early_growth_bytes,
                                            .old = yield.old_bytes,
                                            .used = yield.used_bytes,
                                            .external = off_heap_bytes(),
                                            .room = yield.room_bytes};
  const policy::PacingRules rules = policy::shared_among(rules_, yield.allocating_mutators);
  pace_ = yield.kind == Collection::minor ? policy::after_minor(rules, pace_, left)
                                          : policy::after_major(rules, pace_, left);
}

std::size_t Pacer::off_heap_bytes() const {
  return external_bytes() + entries_.held.load(std::memory_order_relaxed) * table_entry_bytes;
}

std::size_t Pacer::ever_allocated_bytes() const {
  return charges_.young_bytes + charges_.old_bytes + charges_.external_bytes +
         charges_.table_entries * table_entry_bytes;
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
