// The heap is one address reservation, divided into blocks. All block metadata lives in this side
// table, so changing a block's generation touches none of its objects.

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

// A run of adjacent blocks.
struct BlockRun {
  BlockId first;
  std::size_t blocks;
};

enum class BlockKind : std::uint8_t {
  none,        // free, or the continuation of a large object
  small,       // movable objects: contiguous in a young block, with holes in an old one
  non_moving,  // small objects that never move; the block is always old
  large,       // the first block of a span that holds one object
};

// One block's metadata. Mutators access it under the allocation lock, and the collector inside a
// pause.
struct Block {
  BlockKind kind;
  std::uint8_t age;  // in a young block, the number of minors that its objects have survived
  bool retained;     // this cycle marked some of the block's young objects in place
  bool pinned;       // this major found a pinned object in the block
  // The block was promoted untraced. Until the next major, its objects are contiguous and have no
  // marks.
  bool unmarked;
  bool has_destructors;
  bool holes_held;  // the quarantine keeps allocators out of the block's holes
  std::uint32_t span_blocks;
  std::optional<BlockId> next;  // the next block in whichever BlockList holds this one
  std::size_t occupied_bytes;   // the total size of its objects, live or dead

  // These access `retained` atomically, because several workers may trace at once.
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
  // Sets the generation of every block in the span that starts at `id`.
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
