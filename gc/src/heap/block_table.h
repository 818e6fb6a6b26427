// The heap is one reservation cut into blocks. All that is known about a block is kept here, on
// the side, so that changing a block's generation touches none of its objects.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "midden/internal/mutator_state.h"
#include "platform/pages.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

struct Range {
  Address begin;
  Address end;

  std::size_t bytes() const { return end - begin; }
};

enum class BlockId : std::uint32_t {};

constexpr std::size_t index_of(BlockId id) { return static_cast<std::size_t>(id); }
constexpr BlockId block_at(std::size_t index) { return static_cast<BlockId>(index); }

// Adjacent blocks.
struct BlockRun {
  BlockId first;
  std::size_t blocks;
};

enum class BlockKind : std::uint8_t {
  none,        // free, or the continuation of a large object
  small,       // movable objects: end to end while it is young, with holes once it is old
  non_moving,  // always old
  large,       // the first block of a span that holds one object
};

// Mutators touch it under the allocator's lock; the collector, inside a pause.
struct Block {
  BlockKind kind;
  std::uint8_t age;  // minors that its objects have survived, while it is young
  bool retained;     // this cycle: young, but some objects stay in it
  bool pinned;       // this major: holds a pinned object
  bool unmarked;     // old, but promoted untraced: end to end, with no marks, until the next major
  bool has_destructors;
  bool holes_held;  // by the quarantine: they are offered to no allocator
  std::uint32_t span_blocks;
  std::optional<BlockId> next;  // in the one BlockList that holds it
  std::size_t occupied_bytes;   // in objects, live or not

  // For `retained`, while helpers may be at work.
  bool is_retained() const { return __atomic_load_n(&retained, __ATOMIC_RELAXED); }
  void retain() {
    if (!is_retained()) __atomic_store_n(&retained, true, __ATOMIC_RELAXED);
  }
};

class BlockTable {
 public:
  explicit BlockTable(const HeapGeometry& layout)
      : geometry_(layout),
        generations_(layout.reserved_bytes >> layout.block_shift),
        blocks_(generations_.size()) {
    geometry_.generations = generations_.data();
  }

  const HeapGeometry& geometry() const { return geometry_; }
  std::size_t size() const { return blocks_.size(); }
  std::size_t block_bytes() const { return std::size_t{1} << geometry_.block_shift; }
  std::size_t blocks_for(std::size_t bytes) const {
    return (bytes + block_bytes() - 1) >> geometry_.block_shift;
  }

  Block& operator[](BlockId id) const { return blocks_[index_of(id)]; }
  BlockId id_at(Address address) const { return block_at(geometry_.block_index_of(address)); }
  Block& at(Address address) const { return (*this)[id_at(address)]; }

  Address start_of(BlockId id) const {
    return geometry_.base + (index_of(id) << geometry_.block_shift);
  }
  Range range_of(BlockId id) const { return {start_of(id), start_of(id) + block_bytes()}; }
  Range range_of(BlockRun run) const {
    return {start_of(run.first), start_of(run.first) + run.blocks * block_bytes()};
  }
  std::size_t span_bytes(BlockId id) const { return (*this)[id].span_blocks * block_bytes(); }

  Generation generation_of(BlockId id) const { return generations_[index_of(id)]; }
  // Of the whole span that starts at `id`.
  void set_generation(BlockId id, Generation generation) {
    const std::size_t count = (*this)[id].span_blocks;
    for (std::size_t i = 0; i != count; ++i) generations_[index_of(id) + i] = generation;
  }

 private:
  HeapGeometry geometry_;
  platform::SideTable<Generation> generations_;
  platform::SideTable<Block> blocks_;
};

// A stack of blocks, linked through the table.
class BlockList {
 public:
  void push(const BlockTable& table, BlockId id) {
    table[id].next = top_;
    top_ = id;
  }

  std::optional<BlockId> pop(const BlockTable& table) {
    const std::optional<BlockId> id = top_;
    if (id) top_ = table[*id].next;
    return id;
  }

  bool contains(const BlockTable& table, BlockId wanted) const {
    bool found = false;
    for_each(table, [&](BlockId id) { found = found || id == wanted; });
    return found;
  }

  template <class Visit>
  void for_each(const BlockTable& table, Visit visit) const {
    for (std::optional<BlockId> id = top_; id; id = table[*id].next) visit(*id);
  }

 private:
  std::optional<BlockId> top_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
