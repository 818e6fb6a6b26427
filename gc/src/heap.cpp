#include "midden/heap.h"

#include <bit>
#include <stdexcept>
#include <string>

#include "heap_state.h"

namespace midden::inline MIDDEN_FLAVOUR {
namespace {

void require(bool holds, const char* rule) {
  if (!holds) throw std::invalid_argument(std::string("midden::Config: ") + rule);
}

constexpr bool within(std::size_t value, std::size_t low, std::size_t high) {
  return low <= value && value <= high;
}

void validate(const ReferenceEncoding& encoding) {
  require((encoding.tag & ~encoding.tag_mask) == 0, "references.tag must lie within tag_mask");
  require((encoding.tag_mask & pointer_bits) == 0, "references.tag_mask must avoid pointer_bits");
  require((encoding.address_mask & pointer_bits) == pointer_bits,
          "references.address_mask must cover pointer_bits");
  require((encoding.address_mask & (encoding.tag | (word_bytes - 1))) == 0,
          "references.address_mask must leave out the tag and the low three bits");
}

Config validated(const Config& config) {
  constexpr std::size_t max_bytes = 1024 * gib;
  const std::size_t block = config.block_bytes;
  validate(config.references);
  require(std::has_single_bit(block) && within(block, platform::page_bytes(), mib),
          "block_bytes must be a power of two from a page to 1 MiB");
  require(within(config.heap_limit_bytes, 4 * block, max_bytes),
          "heap_limit_bytes must be from four blocks to 1 TiB");
  require(within(config.large_object_bytes, Config::min_large_object_bytes, block),
          "large_object_bytes must be from 64 to block_bytes");
  require(within(config.initial_nursery_bytes, block, max_bytes),
          "initial_nursery_bytes must be from a block to 1 TiB");
  require(within(config.max_nursery_bytes, block, max_bytes),
          "max_nursery_bytes must be from a block to 1 TiB");
  require(within(config.min_nursery_bytes, block, config.max_nursery_bytes),
          "min_nursery_bytes must be from a block to max_nursery_bytes");
  require(within(config.tenuring_age, 1, Config::max_tenuring_age),
          "tenuring_age must be from 1 to 8");
  require(config.old_growth_percent <= 1000, "old_growth_percent must be at most 1000");
  require(config.sparse_block_percent <= 100, "sparse_block_percent must be at most 100");
  require(config.compaction_reserve_percent <= 50, "compaction_reserve_percent must be at most 50");
  require(within(config.mark_stack_entries, 1, gib), "mark_stack_entries must be from 1 to 2^30");
  require(within(config.scan_chunk_elements, 1, max_bytes),
          "scan_chunk_elements must be from 1 to 2^40");
  require(
      config.slow_mutator_after.count() >= 0 && config.slow_mutator_after <= std::chrono::years(1),
      "slow_mutator_after must be from zero to a year");
  return config;
}

void destroy_all_objects(internal::Spaces& spaces, internal::SharedProbes& probes) {
  spaces.pool.for_each_span([&](internal::BlockId id) {
    if (!spaces.table[id].has_destructors) return;
    spaces.marks.clear(spaces.table.range_of(id));
    probes.hit(Probe::destructor_at_teardown, spaces.destroy_unmarked(id));
  });
}

}  // namespace

Heap::Heap(const Config& config) : state_(new internal::HeapState{validated(config)}) {}

Heap::~Heap() {
  internal::HeapState& heap = *state_;
  MIDDEN_CHECK(heap.rendezvous.mutators().empty(), "a heap outlives its mutators");
  // Destructors come first: they may release handles.
  destroy_all_objects(heap.spaces, heap.probes);
  heap.finalizers.drop_all();
  heap.roots.orphan_all(heap.probes);
  if (heap.inspector != nullptr) heap.inspector->after_teardown(heap.probes.read());
}

const Config& Heap::config() const { return state_->config; }

ProbeCounts Heap::probes() const { return state_->probes.read(); }

void Heap::remove_external_bytes(std::size_t bytes) { state_->pacer.refund_external(bytes); }

}  // namespace midden::inline MIDDEN_FLAVOUR
