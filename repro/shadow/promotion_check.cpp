#include "repro/shadow/promotion_check.h"

#include <fmt/format.h>

#include <map>

#include "repro/shadow/violation.h"

namespace midden::repro {

// The young generation, as the cycle found it.
struct PromotionCheck::Nursery {
  std::size_t block_bytes = 0;
  std::size_t garbage_bytes = 0;
  // Of small objects.
  std::size_t small_bytes = 0;
  std::size_t live_bytes = 0;
  std::size_t dead_beside_live_bytes = 0;
  // Every one is reachable, and none through an ephemeron, so any survey must find them all.
  bool plainly_all_live = true;
};

void PromotionCheck::check(const Graph& graph, const CycleHeading& cycle,
                           const CycleClaims& claims) {
  check_allowed(cycle, claims.treatment);
  if (settings_.promotion == Promoting::copying) return;

  const Nursery nursery = measure(graph);
  if (!cycle.is_minor()) {
    untraced_bytes_ = untraced_garbage_bytes_ = known_dead_bytes_ = 0;
  } else if (claims.treatment == Treatment::copied) {
    check_copied(cycle, nursery);
  } else if (claims.treatment == Treatment::traced_in_place) {
    check_traced(cycle, nursery);
  } else {
    check_untraced(cycle, nursery);
  }
  if (nursery.small_bytes != 0) {
    survival_was_high_ = 4 * nursery.small_bytes >= nursery_bytes_ && is_dense(nursery);
  }
  nursery_bytes_ = claims.nursery_budget_bytes;
}

PromotionCheck::Nursery PromotionCheck::measure(const Graph& graph) const {
  struct Use {
    std::size_t live_bytes = 0;
    std::size_t dead_bytes = 0;
  };
  const std::size_t block_bytes = settings_.block_bytes;
  Nursery nursery;
  std::map<Address, Use> blocks;
  for (const Node* const node : graph.nodes()) {
    if (node->form.kind == Kind::ephemeron) nursery.plainly_all_live = false;
    if (!node->young) continue;
    const bool dead = node->fate == Fate::dead;
    if (dead) nursery.garbage_bytes += node->bytes;
    if (node->large) {
      nursery.block_bytes += (node->bytes + block_bytes - 1) / block_bytes * block_bytes;
      continue;
    }
    if (node->fate != Fate::reachable) nursery.plainly_all_live = false;
    Use& use = blocks[node->address / block_bytes];
    (dead ? use.dead_bytes : use.live_bytes) += node->bytes;
  }
  for (const auto& [block, use] : blocks) {
    nursery.block_bytes += block_bytes;
    nursery.small_bytes += use.live_bytes + use.dead_bytes;
    nursery.live_bytes += use.live_bytes;
    if (use.live_bytes != 0) nursery.dead_beside_live_bytes += use.dead_bytes;
  }
  return nursery;
}

bool PromotionCheck::is_dense(const Nursery& nursery) const {
  return 100 * nursery.live_bytes >= settings_.in_place_percent * nursery.small_bytes;
}

void PromotionCheck::check_allowed(const CycleHeading& cycle, Treatment treatment) const {
  const bool rehearsal = cycle.cause == CycleCause::zeal && cycle.is_minor();
  const bool adaptive = settings_.promotion == Promoting::adaptive;
  const bool forced = settings_.promotion == Promoting::traced && cycle.cause != CycleCause::zeal;
  const bool may_choose = (adaptive && cycle.cause == CycleCause::pacing) ||
                          (settings_.promotion != Promoting::copying && rehearsal);
  const Treatment fixed = forced ? Treatment::traced_in_place : Treatment::copied;
  if (may_choose ? cycle.is_minor() || treatment != Treatment::untraced : treatment == fixed)
    return;
  violated("wrong-promotion", "", {"the settings and the cycle's cause rule out what it did"});
}

void PromotionCheck::check_copied(const CycleHeading& cycle, const Nursery& nursery) const {
  if (cycle.cause != CycleCause::pacing || !survival_was_high_ || !nursery.plainly_all_live ||
      4 * nursery.small_bytes < nursery_bytes_) {
    return;
  }
  violated("needless-copy", "",
           {fmt::format("survival was high, and all {} bytes lived again", nursery.small_bytes)});
}

void PromotionCheck::check_traced(const CycleHeading& cycle, const Nursery& nursery) {
  if (settings_.promotion == Promoting::traced && cycle.cause != CycleCause::zeal) return;
  if (cycle.cause != CycleCause::zeal && !is_dense(nursery)) {
    violated("wrong-promotion", "sparse",
             {fmt::format("only {} of {} bytes lived", nursery.live_bytes, nursery.small_bytes)});
  }
  known_dead_bytes_ += nursery.dead_beside_live_bytes;
  if (known_dead_bytes_ <= settings_.dead_budget_bytes) return;
  violated("over-budget", "known garbage",
           {fmt::format("{} dead bytes were promoted since the last major, on a budget of {}",
                        known_dead_bytes_, settings_.dead_budget_bytes)});
}

void PromotionCheck::check_untraced(const CycleHeading& cycle, const Nursery& nursery) {
  if (cycle.cause != CycleCause::zeal && nursery.live_bytes < settings_.sample_bytes) {
    violated("wrong-promotion", "unsampled",
             {fmt::format("only {} bytes lived, too few for a sample", nursery.live_bytes)});
  }
  untraced_bytes_ += nursery.block_bytes;
  untraced_garbage_bytes_ += nursery.garbage_bytes;
  if (untraced_bytes_ <= settings_.untraced_budget_bytes) return;
  violated(
      "over-budget", "untraced",
      {fmt::format("{} bytes, {} of them garbage, were promoted untraced since the last major, "
                   "on a budget of {}",
                   untraced_bytes_, untraced_garbage_bytes_, settings_.untraced_budget_bytes)});
}

}  // namespace midden::repro
