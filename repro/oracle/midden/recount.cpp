#include "repro/oracle/midden/recount.h"

#include <algorithm>
#include <bit>
#include <unordered_map>

namespace midden::repro {
namespace {

constexpr std::size_t sparse_percent = 45;

// Counts how each block and each large object's pages are used.
class SpanCensus {
 public:
  SpanCensus(const HeapSettings& settings, NonMovingBlocks& non_moving, Recount& count)
      : settings_(settings),
        non_moving_(non_moving),
        count_(count),
        blocks_(settings.block_bytes) {}

  void add(const PlacedNode& node) {
    blocks_.add(node.start(), node.bytes);
    if (node.large) return add_large(node);
    Use& before = uses_[block_of(node.address())];
    before.had_young = before.had_young || node.young;
    if (!node.young && node.fate == Fate::dead) before.dead_old_bytes += node.bytes;
    if (is_non_moving(node.form.kind)) non_moving_.insert(block_of(node.address()));
    if (node.fate == Fate::dead) return;

    const Address start_after = node.address_after() - sizeof(RawWord);
    blocks_.add(start_after, node.bytes);
    pages_after_.add(start_after, node.bytes);
    Use& use = uses_[block_of(node.address_after())];
    use.bytes_after += node.bytes;
    use.pinned = use.pinned || node.pinned;
    if (node.young && !node.has_moved())
      count_.promoted_granule_bytes += promoted_.add(node.start(), node.bytes);
  }

  void total() {
    const std::size_t block_bytes = settings_.block_bytes;
    count_.peak_blocks = blocks_.count();
    count_.peak_span_bytes += uses_.size() * block_bytes;
    for (const auto& [block, use] : uses_) {
      if (!use.had_young) count_.dead_old_small_bytes += use.dead_old_bytes;
      if (use.bytes_after == 0) {
        non_moving_.erase(block);
        continue;
      }
      ++count_.spans;
      count_.span_bytes += block_bytes;
      count_.empty_page_bytes += block_bytes;
      const bool thin = use.bytes_after * 100 <= settings_.sparse_block_percent * block_bytes;
      if (thin) ++count_.thin_blocks;
      if (use.pinned || non_moving_.contains(block)) continue;
      if (use.bytes_after * 100 >= sparse_percent * block_bytes) continue;
      ++count_.sparse_movable_blocks;
      if (thin) ++count_.sparse_blocks_for_a_major;
    }
    count_.empty_page_bytes -= pages_after_.bytes();
  }

 private:
  struct Use {
    std::size_t bytes_after = 0;
    std::size_t dead_old_bytes = 0;
    bool pinned = false;
    bool had_young = false;
  };

  Address block_of(Address object) const {
    return (object - sizeof(RawWord)) >> std::countr_zero(settings_.block_bytes);
  }

  void add_large(const PlacedNode& node) {
    const std::size_t bytes = rounded_up(node.bytes, page_bytes);
    count_.peak_span_bytes += bytes;
    if (node.fate == Fate::dead) return;
    ++count_.spans;
    count_.span_bytes += bytes;
    if (node.young) count_.promoted_page_bytes += bytes;
  }

  const HeapSettings& settings_;
  NonMovingBlocks& non_moving_;
  Recount& count_;
  TouchedUnits blocks_;
  TouchedUnits pages_after_{page_bytes};
  TouchedUnits promoted_{granule_bytes};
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

void count_young_survivor(const PlacedNode& node, Recount& count) {
  if (!node.young_after) {
    count.promoted_bytes += node.bytes;
    count.newly_remembered_slots += slots_to_remember(node);
  }
  if (node.large) {
    count.large_young_survivor_bytes += node.bytes;
  } else {
    count.small_young_survivor_bytes += node.bytes;
    if (node.fate == Fate::revived) count.small_young_revived_bytes += node.bytes;
  }
  if (node.has_moved()) return;
  count.promoted_in_place_bytes += node.bytes;
  if (!node.large && !node.pinned && !is_non_moving(node.form.kind)) ++count.young_objects_left;
}

void count_survivor(const PlacedNode& node, Recount& count) {
  ++count.objects_survived;
  count.survived_bytes += node.bytes;
  if (node.fate == Fate::revived) count.revived_bytes += node.bytes;
  count.survivor_slots += node.edges.size();
  if (is_weak(node.form.kind)) ++count.table_entries;
  if (node.has_moved()) {
    ++count.objects_moved;
    count.moved_bytes += node.bytes;
  }
  if (node.young) count_young_survivor(node, count);
}

}  // namespace

Recount recount(const Graph& graph, const CycleHeading& cycle, const HeapSettings& settings,
                NonMovingBlocks& non_moving) {
  Recount count;
  SpanCensus census(settings, non_moving, count);
  std::size_t ids_before = 0;
  for (const PlacedNode* const node : placed_nodes(graph)) {
    census.add(*node);
    if (node->id != IdValue{}) ++ids_before;
    if (node->fate != Fate::dead)
      (node->young_after ? count.young_bytes : count.old_bytes) += node->bytes;
    if (node->fate != Fate::dead && node->id != IdValue{}) ++count.ids_and_finalizers;
    if (is_weak(node->form.kind)) count.weak_cell_bytes += node->bytes;
    if (!node->is_condemned_by(cycle)) continue;
    count.input_bytes += node->bytes;
    if (node->id != IdValue{}) ++count.table_entries;
    if (node->fate == Fate::dead) {
      count.reclaimed_bytes += node->bytes;
    } else {
      count_survivor(*node, count);
    }
  }
  for (const auto& [token, registration] : graph.finalizers) {
    if (placed(registration.object)->is_condemned_by(cycle)) ++count.table_entries;
  }
  count.ids_and_finalizers += graph.finalizers.size();
  count.peak_table_bytes = table_bytes_for(ids_before + graph.finalizers.size());
  census.total();
  return count;
}

}  // namespace midden::repro
