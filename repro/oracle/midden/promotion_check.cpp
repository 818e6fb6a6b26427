#include "repro/oracle/midden/promotion_check.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <vector>

#include "repro/oracle/violation.h"

namespace midden::repro {

// The young generation, as the cycle found it.
struct PromotionCheck::Nursery {
  struct Use {
    std::size_t live_bytes = 0;
    std::size_t dead_bytes = 0;
  };

  std::size_t block_bytes = 0;
  std::size_t garbage_bytes = 0;
  // Of small objects.
  std::vector<Use> blocks;
  std::size_t small_bytes = 0;
  std::size_t live_bytes = 0;
  std::size_t dead_beside_live_bytes = 0;
  // Every one is reachable, and none through an ephemeron, so any survey must find them all.
  bool plainly_all_live = true;
};

void PromotionCheck::check(const Graph& graph, const CycleHeading& cycle,
                           const CycleStats& claims) {
  check_allowed(cycle, claims.promotion);
  if (settings_.promotion == Promoting::copying) return;

  const Nursery nursery = measure(graph);
  if (!cycle.is_minor()) {
    untraced_bytes_ = untraced_garbage_bytes_ = known_dead_bytes_ = 0;
  } else if (claims.promotion == Promotion::copying) {
    check_copied(cycle, nursery);
  } else if (claims.promotion == Promotion::traced) {
    check_traced(cycle, nursery);
  } else {
    check_untraced(cycle, nursery);
  }
  if (nursery.small_bytes != 0) {
    all_lived_last_time_ = is_full_and_alive(nursery);
  }
  nursery_bytes_ = claims.heap.nursery_budget_bytes;
  hole_bytes_ = claims.heap.used_block_bytes - claims.heap.old_bytes - claims.heap.young_bytes;
  if (claims.untraced_bytes == untraced_bytes_) return;
  violated(Promise::accounts, "wrong-account", "untraced_bytes",
           {fmt::format("the collector counts {} untraced bytes of {}", claims.untraced_bytes,
                        untraced_bytes_)});
}

PromotionCheck::Nursery PromotionCheck::measure(const Graph& graph) const {
  using Use = Nursery::Use;
  const std::size_t block_bytes = settings_.block_bytes;
  Nursery nursery;
  std::map<Address, Use> blocks;
  for (const PlacedNode* const node : placed_nodes(graph)) {
    if (node->form.kind == Kind::ephemeron) nursery.plainly_all_live = false;
    if (!node->young) continue;
    const bool dead = node->fate == Fate::dead;
    if (dead) nursery.garbage_bytes += node->bytes;
    if (node->large) {
      nursery.block_bytes += (node->bytes + block_bytes - 1) / block_bytes * block_bytes;
      continue;
    }
    if (node->fate < Fate::spared) nursery.plainly_all_live = false;
    Use& use = blocks[node->address() / block_bytes];
    (dead ? use.dead_bytes : use.live_bytes) += node->bytes;
  }
  for (const auto& [block, use] : blocks) {
    nursery.blocks.push_back(use);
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

// The densest blocks, with only as much of the last as is needed, give the best that any sample
// could.
bool PromotionCheck::has_dense_sample(const Nursery& nursery) const {
  std::vector<Nursery::Use> blocks = nursery.blocks;
  std::erase_if(blocks, [](const Nursery::Use& use) { return use.live_bytes == 0; });
  std::ranges::sort(blocks, [](const Nursery::Use& a, const Nursery::Use& b) {
    return a.dead_bytes * b.live_bytes < b.dead_bytes * a.live_bytes;
  });
  std::size_t wanted = settings_.sample_bytes;
  std::size_t dead_bytes = 0;
  for (const Nursery::Use& use : blocks) {
    const std::size_t taken = std::min(wanted, use.live_bytes);
    dead_bytes += use.dead_bytes * taken / use.live_bytes;
    wanted -= taken;
  }
  return wanted == 0 && 100 * settings_.sample_bytes >=
                            settings_.in_place_percent * (settings_.sample_bytes + dead_bytes);
}

void PromotionCheck::check_allowed(const CycleHeading& cycle, Promotion treatment) const {
  const bool rehearsal = cycle.cause == CycleCause::zeal && cycle.is_minor();
  const bool adaptive = settings_.promotion == Promoting::adaptive;
  const bool forced = settings_.promotion == Promoting::traced && cycle.cause != CycleCause::zeal;
  const bool may_choose = (adaptive && cycle.cause == CycleCause::pacing &&
                           (cycle.is_minor() || settings_.compaction != 0)) ||
                          (settings_.promotion != Promoting::copying && rehearsal);
  const Promotion fixed = forced ? Promotion::traced : Promotion::copying;
  if (may_choose ? cycle.is_minor() || treatment != Promotion::untraced : treatment == fixed)
    return;
  violated(Promise::promotion, "wrong-promotion", "",
           {"the settings and the cycle's cause rule out what it did"});
}

// Any policy would have learnt from such a nursery, and would not copy another like it.
bool PromotionCheck::is_full_and_alive(const Nursery& nursery) const {
  return nursery.plainly_all_live && 2 * nursery.small_bytes > nursery_bytes_;
}

void PromotionCheck::check_copied(const CycleHeading& cycle, const Nursery& nursery) const {
  if (cycle.cause != CycleCause::pacing || !all_lived_last_time_ ||
      2 * hole_bytes_ >= nursery.small_bytes || !is_full_and_alive(nursery)) {
    return;
  }
  violated(
      Promise::promotion, "needless-copy", "",
      {fmt::format("everything lived last time, and all {} bytes did again", nursery.small_bytes)});
}

void PromotionCheck::check_traced(const CycleHeading& cycle, const Nursery& nursery) {
  if (settings_.promotion == Promoting::traced && cycle.cause != CycleCause::zeal) return;
  if (cycle.cause != CycleCause::zeal && !is_dense(nursery)) {
    violated(Promise::promotion, "wrong-promotion", "sparse",
             {fmt::format("only {} of {} bytes lived", nursery.live_bytes, nursery.small_bytes)});
  }
  known_dead_bytes_ += nursery.dead_beside_live_bytes;
  if (known_dead_bytes_ <= settings_.dead_budget_bytes) return;
  violated(Promise::promotion, "over-budget", "known garbage",
           {fmt::format("{} dead bytes were promoted since the last major, on a budget of {}",
                        known_dead_bytes_, settings_.dead_budget_bytes)});
}

void PromotionCheck::check_untraced(const CycleHeading& cycle, const Nursery& nursery) {
  if (cycle.cause != CycleCause::zeal && !has_dense_sample(nursery)) {
    violated(Promise::promotion, "wrong-promotion", "unsampled",
             {fmt::format("of the {} bytes that lived, no sample was dense", nursery.live_bytes)});
  }
  untraced_bytes_ += nursery.block_bytes;
  untraced_garbage_bytes_ += nursery.garbage_bytes;
  if (untraced_bytes_ <= settings_.untraced_budget_bytes) return;
  violated(
      Promise::promotion, "over-budget", "untraced",
      {fmt::format("{} bytes, {} of them garbage, were promoted untraced since the last major, "
                   "on a budget of {}",
                   untraced_bytes_, untraced_garbage_bytes_, settings_.untraced_budget_bytes)});
}

}  // namespace midden::repro
