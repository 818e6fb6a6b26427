#include "heap/remembered_set.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// Every access is relaxed: only a pause reads the set, and the rendezvous orders that after all
// the writes. Mutators only push onto the dirty list, so it has no ABA problem.

RememberedSet::RememberedSet(const BlockTable& table)
    : table_(table),
      slots_(table.geometry().reserved_bytes / word_bytes / bits_per_word),
      owners_(slots_.size()),
      dirty_(table.size()) {}

bool RememberedSet::has(const Bits& bits, Address address) const {
  const std::size_t index = table_.geometry().word_index_of(address);
  return ((bits[index / bits_per_word].get_exclusive() >> (index % bits_per_word)) & 1U) != 0;
}

bool RememberedSet::add(Bits& bits, Address address, ProbeCounts& probes) {
  const std::size_t index = table_.geometry().word_index_of(address);
  const Word bit = Word{1} << (index % bits_per_word);
  platform::Atomic<Word>& word = bits[index / bits_per_word];
  if ((word.load(std::memory_order_relaxed) & bit) != 0) return false;
  word.fetch_or(bit, std::memory_order_relaxed);
  list_block(table_.id_at(address), probes);
  return true;
}

void RememberedSet::list_block(BlockId id, ProbeCounts& probes) {
  DirtyBlock& dirty = dirty_[index_of(id)];
  if (dirty.listed.load(std::memory_order_relaxed)) return;
  if (dirty.listed.exchange(true, std::memory_order_relaxed)) {
    ++probes[Probe::dirty_block_race];
    return;
  }
  dirty.next = dirty_top_.load(std::memory_order_relaxed);
  while (!dirty_top_.compare_exchange(dirty.next, &dirty, std::memory_order_relaxed)) {
    ++probes[Probe::dirty_list_race];
  }
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
