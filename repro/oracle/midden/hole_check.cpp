#include "repro/oracle/midden/hole_check.h"

#include <algorithm>
#include <vector>

#include "repro/oracle/violation.h"

namespace midden::repro {
namespace {

// The allocator may ignore a block of which less than a sixteenth is free.
constexpr std::size_t negligible_fraction = 16;

bool lives_among_holes(const PlacedNode* node) {
  return is_non_moving(node->form.kind) && !node->large;
}

Address start_of(const PlacedNode* node) { return node->address() - sizeof(RawWord); }

}  // namespace

// The allocator may give up after a few blocks whose holes are too small. So taking a fresh block
// is wrong only if every candidate block had a hole big enough.
void HoleCheck::on_birth(const PlacedNode& node) {
  if (!lives_among_holes(&node)) return;
  biggest_birth_bytes_ = std::max(biggest_birth_bytes_, node.bytes);
  if (!rooms_.insert_or_assign(node.address() / block_bytes_, Room{}).second) return;

  std::size_t untried = 0;
  for (const auto& [block, room] : rooms_) {
    if (room.free_bytes < block_bytes_ / negligible_fraction) continue;
    if (room.widest_gap_bytes < biggest_birth_bytes_) return;
    ++untried;
  }
  violated_if(untried != 0, Promise::memory, "holes-ignored", "",
              "{} took a fresh block, and {} others had room for it", node, untried);
}

void HoleCheck::after_major(const Graph& graph) {
  std::vector<const PlacedNode*> nodes;
  std::ranges::copy_if(placed_nodes(graph), std::back_inserter(nodes), lives_among_holes);
  std::ranges::sort(nodes, {}, start_of);

  rooms_.clear();
  biggest_birth_bytes_ = 0;
  const auto note_gap = [this](Address begin, Address end) {
    Room& room = rooms_[begin / block_bytes_];
    room.free_bytes += end - begin;
    room.widest_gap_bytes = std::max(room.widest_gap_bytes, end - begin);
  };
  Address covered = 0;
  for (std::size_t i = 0; i != nodes.size(); ++i) {
    const Address block_start = start_of(nodes[i]) / block_bytes_ * block_bytes_;
    const Address block_end = block_start + block_bytes_;
    note_gap(std::max(covered, block_start), start_of(nodes[i]));
    covered = start_of(nodes[i]) + nodes[i]->bytes;
    const bool last_in_block = i + 1 == nodes.size() || start_of(nodes[i + 1]) >= block_end;
    if (last_in_block && covered != block_end) note_gap(covered, block_end);
  }
}

}  // namespace midden::repro
