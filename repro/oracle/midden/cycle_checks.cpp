#include "repro/oracle/midden/cycle_checks.h"

#include <fmt/format.h>

#include <algorithm>

#include "repro/oracle/midden/bounds.h"

namespace midden::repro {
namespace {

// Why the object must stay where it is, or nothing. Pins and non-moving types are a matter of
// safety.
std::string_view anchor_of(const PlacedNode& node, const FinishedCycle& cycle) {
  if (node.large) return "large";
  const bool compacts = !cycle.heading.is_minor() && cycle.settings.compaction != 0;
  if (compacts) return "";
  if (!node.young) return "old";
  return cycle.heap.claims.promotion == Promotion::copying ? "" : "promoted in place";
}

void check_placement_of(const PlacedNode& node, const FinishedCycle& cycle) {
  const bool moved = node.has_moved();
  if (const std::string_view anchor = anchor_of(node, cycle); moved && !anchor.empty()) {
    violated(Promise::placement, "moved-object", anchor,
             {fmt::format("{} is {}, and moved from {:#x} to {:#x}", describe(node), anchor,
                          node.address(), node.address_after())});
  }
  const bool stays_young = node.young && moved && cycle.heading.is_minor() &&
                           node.age + 1U < cycle.settings.tenuring_age;
  if (node.young_after != stays_young) {
    violated(Promise::placement, "wrong-generation", node.space,
             {fmt::format("{} had survived {} minors, and is now {}", describe(node), node.age,
                          node.young_after ? "young" : "old")});
  }
}

}  // namespace

void check_placement(const FinishedCycle& cycle) {
  for (const PlacedNode* const node : placed_nodes(cycle.graph)) {
    if (node->fate != Fate::dead) check_placement_of(*node, cycle);
  }
  // A compaction hides the blocks that were copied into, and may put an object back where it was.
  const bool had_room = !cycle.heap.pages_were_refused &&
                        cycle.heap.claims.objects_compacted == 0 &&
                        cycle.count.blocks_before_or_after < capacity_blocks(cycle.settings);
  if (had_room && cycle.heap.claims.promotion == Promotion::copying &&
      cycle.count.young_objects_left != 0) {
    violated(Promise::placement, "not-evacuated", "",
             {fmt::format("{} young objects stayed put, with no pin and with room to copy them",
                          cycle.count.young_objects_left)});
  }
}

void check_accounts(const FinishedCycle& cycle) {
  const CycleStats& claims = cycle.heap.claims;
  const Recount& count = cycle.count;
  require_equal("input_bytes", claims.input_bytes, count.input_bytes);
  require_equal("survived_bytes", claims.survived_bytes, count.survived_bytes);
  require_equal("reclaimed_bytes", claims.reclaimed_bytes + claims.awaiting_sweep_bytes,
                count.reclaimed_bytes);
  require_equal("promoted_bytes", claims.promoted_bytes, count.promoted_bytes);
  require_equal("objects_survived", claims.objects_survived,
                claims.promotion == Promotion::untraced ? 0 : count.objects_survived);
  require_equal("young_bytes", claims.heap.young_bytes, count.young_bytes);
  require_equal("old_bytes", claims.heap.old_bytes, count.old_bytes);
  require_equal("cycles", claims.heap.minors + claims.heap.majors, cycle.heading.number);
  require_equal("young survivors' bytes", claims.copied_bytes + claims.promoted_in_place_bytes,
                count.small_young_survivor_bytes + count.large_young_survivor_bytes);
  // One object can be both copied and compacted.
  if (claims.objects_compacted == 0) {
    require_equal("objects_copied", claims.objects_copied, count.objects_moved);
    require_equal("copied_bytes", claims.copied_bytes + claims.compacted_bytes, count.moved_bytes);
  }
  require_at_most(Promise::accounts, "wrong-account", "objects moved", count.objects_moved,
                  claims.objects_copied + claims.objects_compacted);
  require_at_most(Promise::accounts, "wrong-account", "bytes moved", count.moved_bytes,
                  claims.copied_bytes + claims.compacted_bytes);
  require_at_most(Promise::accounts, "wrong-account", "compacted_bytes", claims.compacted_bytes,
                  count.survived_bytes);
}

}  // namespace midden::repro
