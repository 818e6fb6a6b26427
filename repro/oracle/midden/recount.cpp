#include "repro/oracle/midden/recount.h"

#include <algorithm>
#include <bit>
#include <unordered_map>

namespace midden::repro {
namespace {

constexpr std::size_t sparse_percent = 45;

// Counts how each block is used. Heaps are aligned to the largest block size, so an address alone
// identifies its block.
class BlockCensus {
 public:
  explicit BlockCensus(std::size_t block_bytes) : shift_(std::countr_zero(block_bytes)) {}

  std::size_t span_of(const PlacedNode& node) const {
    return node.large ? ((node.bytes - 1) >> shift_) + 1 : 1;
  }

  void add(const PlacedNode& node) {
    for (std::size_t i = 0; i != span_of(node); ++i) {
      uses_.try_emplace((node.address() >> shift_) + i);
      if (node.fate == Fate::dead) continue;
      Use& use = uses_[(node.address_after() >> shift_) + i];
      use.bytes_after += node.bytes;
      use.promoted = use.promoted || (node.young && !node.large && !node.has_moved());
      use.fixed = use.fixed || node.large || node.pinned || is_non_moving(node.form.kind);
    }
  }

  void total(std::size_t majors_percent, Recount& count) const {
    count.blocks_before_or_after = uses_.size();
    for (const auto& [block, use] : uses_) {
      if (use.bytes_after == 0) continue;
      ++count.blocks;
      if (use.promoted) ++count.small_blocks_promoted;
      const bool thin = use.bytes_after * 100 <= majors_percent << shift_;
      if (thin) ++count.thin_blocks;
      if (use.fixed || use.bytes_after * 100 >= sparse_percent << shift_) continue;
      ++count.sparse_movable_blocks;
      if (thin) ++count.sparse_blocks_for_a_major;
    }
  }

 private:
  struct Use {
    std::size_t bytes_after = 0;
    bool fixed = false;
    bool promoted = false;
  };

  int shift_;
  std::pmr::monotonic_buffer_resource memory_;
  std::pmr::unordered_map<Address, Use> uses_{&memory_};
};

std::uint64_t slots_to_remember(const PlacedNode& holder) {
  const auto count =
      static_cast<std::uint64_t>(std::ranges::count_if(holder.edges, [](const Value& edge) {
        return edge.node != nullptr && placed(edge.node)->young_after;
      }));
  return count != 0 && has_owner_barrier(holder.form.kind) ? holder.edges.size() : count;
}

void count_young_survivor(const PlacedNode& node, std::size_t span_blocks, Recount& count) {
  if (!node.young_after) {
    count.promoted_bytes += node.bytes;
    count.newly_remembered_slots += slots_to_remember(node);
  }
  if (node.large) {
    count.large_young_survivor_bytes += node.bytes;
    count.large_blocks_promoted += span_blocks;
  } else {
    count.small_young_survivor_bytes += node.bytes;
    if (node.fate == Fate::revived) count.small_young_revived_bytes += node.bytes;
  }
  if (node.has_moved()) return;
  count.promoted_in_place_bytes += node.bytes;
  if (!node.large && !node.pinned) ++count.young_objects_left;
}

void count_survivor(const PlacedNode& node, std::size_t span_blocks, Recount& count) {
  ++count.objects_survived;
  count.survived_bytes += node.bytes;
  if (node.fate == Fate::revived) count.revived_bytes += node.bytes;
  count.survivor_slots += node.edges.size();
  if (is_weak(node.form.kind)) ++count.table_entries;
  if (node.has_moved()) {
    ++count.objects_moved;
    count.moved_bytes += node.bytes;
  }
  if (node.young) count_young_survivor(node, span_blocks, count);
}

}  // namespace

Recount recount(const Graph& graph, const CycleHeading& cycle, const HeapSettings& settings) {
  Recount count;
  BlockCensus census(settings.block_bytes);
  for (const PlacedNode* const node : placed_nodes(graph)) {
    census.add(*node);
    if (node->fate != Fate::dead)
      (node->young_after ? count.young_bytes : count.old_bytes) += node->bytes;
    if (node->fate != Fate::dead && node->id != IdValue{}) ++count.ids_and_finalizers;
    if (!node->is_condemned_by(cycle)) continue;
    count.input_bytes += node->bytes;
    if (node->id != IdValue{}) ++count.table_entries;
    if (node->fate == Fate::dead) {
      count.reclaimed_bytes += node->bytes;
      if (!node->young && !node->large) count.dead_old_small_bytes += node->bytes;
    } else {
      count_survivor(*node, census.span_of(*node), count);
    }
  }
  for (const auto& [token, registration] : graph.finalizers) {
    if (placed(registration.object)->is_condemned_by(cycle)) ++count.table_entries;
  }
  count.ids_and_finalizers += graph.finalizers.size();
  census.total(settings.sparse_block_percent, count);
  return count;
}

std::size_t capacity_blocks(const HeapSettings& settings) {
  const std::size_t limit = settings.heap_limit_bytes / settings.block_bytes;
  if (settings.compaction == 0) return limit;
  return limit - std::max<std::size_t>(1, limit * settings.compaction_reserve_percent / 100);
}

}  // namespace midden::repro
