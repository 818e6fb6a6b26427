#include "repro/shadow/cycle_checks.h"

#include <fmt/format.h>

#include <algorithm>

#include "repro/shadow/bounds.h"

namespace midden::repro {
namespace {

// Why the object must stay where it is, or nothing.
std::string_view anchor_of(const Node& node, const FinishedCycle& cycle) {
  if (node.pinned) return "pinned";
  if (node.large) return "large";
  if (is_non_moving(node.form.kind)) return "non-moving";
  const bool compacts = !cycle.heading.is_minor() && cycle.settings.compaction != 0;
  if (compacts) return "";
  if (!node.young) return "old";
  return cycle.heap.claims.treatment == Treatment::copied ? "" : "promoted in place";
}

void check_placement_of(const Node& node, const FinishedCycle& cycle) {
  const bool moved = node.address_after != node.address;
  if (const std::string_view anchor = anchor_of(node, cycle); moved && !anchor.empty()) {
    violated("moved-object", std::string(anchor),
             {fmt::format("{} is {}, and moved from {:#x} to {:#x}", describe(node), anchor,
                          node.address, node.address_after)});
  }
  const bool stays_young = node.young && moved && cycle.heading.is_minor() &&
                           node.age + 1U < cycle.settings.tenuring_age;
  if (node.young_after != stays_young) {
    violated("wrong-generation", space_of(node),
             {fmt::format("{} had survived {} minors, and is now {}", describe(node), node.age,
                          node.young_after ? "young" : "old")});
  }
}

}  // namespace

void check_placement(const FinishedCycle& cycle) {
  for (const Node* const node : cycle.graph.nodes()) {
    if (node->fate != Fate::dead) check_placement_of(*node, cycle);
  }
  // A compaction hides the blocks that were copied into, and may put an object back where it was.
  const bool had_room = !cycle.heap.pages_were_refused &&
                        cycle.heap.claims.objects_compacted == 0 &&
                        cycle.count.blocks_before_or_after < capacity_blocks(cycle.settings);
  if (had_room && cycle.heap.claims.treatment == Treatment::copied &&
      cycle.count.young_objects_left != 0) {
    violated("not-evacuated", "",
             {fmt::format("{} young objects stayed put, with no pin and with room to copy them",
                          cycle.count.young_objects_left)});
  }
}

void check_ids(const FinishedCycle& cycle) {
  for (const Node* const node : cycle.graph.nodes()) {
    if (node->id == IdValue{}) continue;
    const Address found = cycle.heap.find(node->id);
    if (found != node->address_after) {
      violated(node->fate == Fate::dead ? "id-outlived-object" : "lost-id", space_of(*node),
               {fmt::format("the ID of {} should find {:#x}, and finds {:#x}", describe(*node),
                            node->address_after, found)});
    }
    if (found != 0 && cycle.heap.peek_id(found) != node->id) {
      violated("changed-id", space_of(*node),
               {fmt::format("{} no longer has its ID", describe(*node))});
    }
  }
}

void check_destructors(const Graph& graph, std::vector<std::uint64_t> destroyed) {
  std::ranges::sort(destroyed);
  std::size_t due = 0;
  for (const Node* const node : graph.nodes()) {
    if (!has_destructor(node->form.kind)) continue;
    const bool dead = node->fate == Fate::dead;
    if (dead) ++due;
    if (dead == std::ranges::binary_search(destroyed, node->imprint.serial)) continue;
    violated(dead ? "destructor-skipped" : "destroyed-too-soon", "",
             {fmt::format(
                 "{} is {}", describe(*node),
                 dead ? "gone, and its destructor never ran" : "live, and its destructor ran")});
  }
  if (destroyed.size() != due) {
    violated("destructor-repeated", "",
             {fmt::format("{} destructors ran for {} objects", destroyed.size(), due)});
  }
}

void check_accounts(const FinishedCycle& cycle) {
  const CycleClaims& claims = cycle.heap.claims;
  const Recount& count = cycle.count;
  require_equal("input_bytes", claims.input_bytes, count.input_bytes);
  require_equal("survived_bytes", claims.survived_bytes, count.survived_bytes);
  require_equal("reclaimed_bytes", claims.reclaimed_bytes, count.reclaimed_bytes);
  require_equal("promoted_bytes", claims.promoted_bytes, count.promoted_bytes);
  require_equal("objects_survived", claims.objects_survived,
                claims.treatment == Treatment::untraced ? 0 : count.objects_survived);
  require_equal("young_bytes", claims.young_bytes, count.young_bytes);
  require_equal("old_bytes", claims.old_bytes, count.old_bytes);
  require_equal("cycles", claims.minors + claims.majors, cycle.heading.number);
  require_equal("young survivors' bytes", claims.copied_bytes + claims.promoted_in_place_bytes,
                count.small_young_survivor_bytes + count.large_young_survivor_bytes);
  // One object can be both copied and compacted.
  if (claims.objects_compacted == 0) {
    require_equal("objects_copied", claims.objects_copied, count.objects_moved);
    require_equal("copied_bytes", claims.copied_bytes + claims.compacted_bytes, count.moved_bytes);
  }
  require_at_most("wrong-account", "objects moved", count.objects_moved,
                  claims.objects_copied + claims.objects_compacted);
  require_at_most("wrong-account", "bytes moved", count.moved_bytes,
                  claims.copied_bytes + claims.compacted_bytes);
  require_at_most("wrong-account", "compacted_bytes", claims.compacted_bytes, count.survived_bytes);
}

}  // namespace midden::repro
