#include "policy/pacer.h"

#include <utility>

#include "midden/internal/check.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {
namespace {

// More than any machine has, and little enough that no policy overflows.
constexpr std::size_t max_external_bytes = std::size_t{1} << 48U;

}  // namespace

Pacer::Pacer(const Config& config, std::size_t capacity_bytes)
    : rules_{config.block_bytes, config.min_nursery_bytes, config.max_nursery_bytes,
             config.min_old_growth_bytes, config.old_growth_percent},
      nursery_budget_bytes_(
          policy::fit_to_room(rules_, config.initial_nursery_bytes, capacity_bytes)),
      old_growth_budget_bytes_(policy::old_growth_budget(rules_, std::size_t{0}, capacity_bytes)) {}

std::optional<CycleRequest> Pacer::due_cycle() const {
  if (allocated_bytes_ + external_added_bytes_ < nursery_budget_bytes_) return std::nullopt;

  if (major_is_due()) {
    const bool mostly_external = external_growth_bytes() > old_growth_bytes_;
    return CycleRequest{Collection::major,
                        mostly_external ? Cause::external_bytes : Cause::old_growth};
  }
  const bool mostly_external = external_added_bytes_ > allocated_bytes_;
  return CycleRequest{Collection::minor,
                      mostly_external ? Cause::external_bytes : Cause::nursery_full};
}

bool Pacer::major_is_due() const {
  return old_growth_bytes_ + external_growth_bytes() >= old_growth_budget_bytes_;
}

std::size_t Pacer::external_growth_bytes() const {
  const std::size_t external = external_bytes();
  return external - std::min(external, external_floor_bytes_);
}

void Pacer::charge_old(std::size_t bytes) {
  allocated_bytes_ += bytes;
  old_growth_bytes_ += bytes;
}

void Pacer::charge_external(std::size_t bytes) {
  MIDDEN_CHECK(bytes <= max_external_bytes - external_bytes(), "external bytes stay under 2^48");
  external_bytes_.fetch_add(bytes, std::memory_order_relaxed);
  external_added_bytes_ += bytes;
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
  allocated_bytes_ = external_added_bytes_ = 0;
  nursery_budget_bytes_ =
      policy::nursery_budget(rules_, yield.small_survivor_bytes, yield.room_bytes);
  if (yield.kind == Collection::minor) {
    old_growth_bytes_ +=
        yield.old_growth_bytes + std::exchange(early_growth_bytes_, yield.early_growth_bytes);
    external_floor_bytes_ = std::min(external_floor_bytes_, external_bytes());
    return;
  }
  old_growth_bytes_ = early_growth_bytes_ = 0;
  external_floor_bytes_ = external_bytes();
  old_growth_budget_bytes_ =
      policy::old_growth_budget(rules_, yield.old_bytes + external_floor_bytes_, yield.room_bytes);
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
