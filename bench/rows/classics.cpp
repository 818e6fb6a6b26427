// The rows that other memory managers run too. bench/peers/ has their versions of these programs.

#include <future>

#include "bench/rows/objects.h"
#include "bench/rows/row.h"
#include "bench/rows/shapes.h"

namespace midden::bench {
namespace {

using Entry = Record<32>;

struct TreeNode {
  Member<TreeNode*> left;
  Member<TreeNode*> right;

  static constexpr Layout layout() {
    return {"TreeNode", {offsetof(TreeNode, left), offsetof(TreeNode, right)}};
  }

  // Allocates, so it is a safepoint.
  static TreeNode* build(Mutator& mutator, int depth) {
    if (depth == 0) return or_throw(mutator.make<TreeNode>());
    const Rooted<TreeNode*> left(mutator, build(mutator, depth - 1));
    const Rooted<TreeNode*> right(mutator, build(mutator, depth - 1));
    TreeNode* const node = or_throw(mutator.make<TreeNode>());
    node->left.initialize(mutator, left.get());
    node->right.initialize(mutator, right.get());
    return node;
  }

  std::uint64_t count() const {
    const TreeNode* const first = left.get();
    return first == nullptr ? 1 : 1 + first->count() + right->count();
  }
};

Checksum turn_ring(Mutator& mutator) {
  const Rooted<Slots<Entry>*> ring(mutator, make_slots<Entry>(mutator, shapes::ring_slots));
  Checksum checksum;
  std::size_t index = 0;
  for (std::uint64_t seed = 0; seed != shapes::ring_objects; ++seed) {
    Entry* const fresh = Entry::make(mutator, seed);
    Member<Entry*>& slot = (*ring.get())[index];
    if (const Entry* const evicted = slot.get()) checksum.add(evicted->digest());
    slot.store(mutator, fresh);
    if (++index == shapes::ring_slots) index = 0;
  }
  return checksum;
}

void ring(Trial& trial) { trial.finish(turn_ring(trial.attach())); }

void ring2(Trial& trial) {
  Mutator& mutator = trial.attach();
  std::future<Checksum> other = std::async(std::launch::async, [&heap = mutator.heap()] {
    Mutator second(heap, "second");
    return turn_ring(second);
  });
  Checksum checksum = turn_ring(mutator);
  {
    const NativeRegion waiting(mutator);
    checksum.add(other.get());
  }
  trial.finish(checksum);
}

void trees(Trial& trial) {
  Mutator& mutator = trial.attach();
  Checksum checksum;
  checksum.add(TreeNode::build(mutator, shapes::stretch_depth)->count());
  const Rooted<TreeNode*> long_lived(mutator, TreeNode::build(mutator, shapes::long_lived_depth));
  for (int depth = shapes::least_depth; depth <= shapes::long_lived_depth; depth += 2) {
    for (std::size_t i = 0; i != shapes::trees_of_depth(depth); ++i) {
      checksum.add(TreeNode::build(mutator, depth)->count());
    }
  }
  checksum.add(long_lived->count());
  trial.finish(checksum);
}

void table(Trial& trial) {
  Mutator& mutator = trial.attach();
  const Rooted<Slots<Entry>*> entries(mutator, make_slots<Entry>(mutator, shapes::table_slots));
  const auto put = [&](std::size_t index, std::uint64_t seed) {
    Entry* const fresh = Entry::make(mutator, seed);
    (*entries.get())[index].store(mutator, fresh);
  };
  for (std::size_t index = 0; index != shapes::table_slots; ++index) put(index, index);
  shapes::XorShift64 random;
  for (std::uint64_t seed = 0; seed != shapes::table_replacements; ++seed) {
    put(random.next() % shapes::table_slots, seed);
  }

  Checksum checksum;
  for (const Member<Entry*>& slot : *entries.get()) checksum.add(slot->digest());
  trial.finish(checksum);
}

}  // namespace

std::vector<Row> classic_rows() {
  return {
      {"ring", "classic", ring, minor_ran,
       "100M objects of 32 bytes through a ring of 1,000 slots; each is read as it leaves"},
      {"ring2", "classic", ring2, minor_ran, "ring, on each of two mutators", Mutators::many},
      {"trees", "classic", trees, minor_met_live_data,
       "binary trees of depth 4 to 18, beside a long-lived one"},
      {"table", "classic", table, minor_met_live_data,
       "20M random replacements in a table of 1M objects of 32 bytes"},
  };
}

}  // namespace midden::bench
