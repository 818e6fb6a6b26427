// A persistent search tree. An insertion copies the path to its key and shares the rest, so old
// versions stay valid. Midden frees each version once nothing refers to it.

#include <cstddef>
#include <cstdint>
#include <iostream>
#include <new>
#include <random>

#include "midden/gc.h"

namespace {

using midden::Handle;
using midden::Mutator;
using midden::Rooted;

// An object is a plain struct that says where its references are.
struct Tree {
  midden::Member<Tree*> left;
  midden::Member<Tree*> right;
  std::uint64_t key;

  static constexpr midden::Layout layout() {
    return {"Tree", {offsetof(Tree, left), offsetof(Tree, right)}};
  }
};

// An allocation may move any object, so this function takes Handles, which the collector updates.
Tree* make_tree(Mutator& mutator, Handle<Tree*> left, std::uint64_t key, Handle<Tree*> right) {
  Tree* const tree = mutator.make<Tree>();
  if (tree == nullptr) throw std::bad_alloc();
  tree->left.store(mutator, left.get());
  tree->right.store(mutator, right.get());
  tree->key = key;
  return tree;
}

// A value that is needed after an allocation is kept in a Rooted. The caller must root the result.
Tree* insert(Mutator& mutator, Handle<Tree*> tree, std::uint64_t key) {
  if (tree.get() == nullptr) return make_tree(mutator, tree, key, tree);
  Rooted<Tree*> left(mutator, tree->left.get());
  Rooted<Tree*> right(mutator, tree->right.get());
  if (key < tree->key) left.set(insert(mutator, left, key));
  if (key > tree->key) right.set(insert(mutator, right, key));
  return make_tree(mutator, left, tree->key, right);
}

// Without a Mutator a function cannot allocate, so raw pointers are safe.
std::size_t size(const Tree* tree) {
  return tree == nullptr ? 0 : size(tree->left.get()) + 1 + size(tree->right.get());
}

}  // namespace

int main() try {
  midden::Heap heap({.heap_limit_bytes = 64 * midden::mib});
  Mutator mutator(heap);
  std::mt19937_64 random_key;

  Rooted<Tree*> latest(mutator);
  for (int i = 0; i != 1000; ++i) latest.set(insert(mutator, latest, random_key()));

  Rooted<Tree*> snapshot(mutator, latest.get());
  const void* const birthplace = snapshot.get();
  for (int i = 1000; i != 200'000; ++i) latest.set(insert(mutator, latest, random_key()));

  const midden::HeapStats stats = mutator.heap_stats();
  std::cout << "latest: " << size(latest.get()) << " keys\n"
            << "snapshot: " << size(snapshot.get()) << " keys, "
            << (snapshot.get() == birthplace ? "in place" : "moved") << '\n'
            << stats.minors << " minors, " << stats.majors << " majors\n";

  // A weak reference refers to an object without keeping it alive.
  using Watch = midden::Weak<Tree*>;
  const Rooted<Watch*> watch(mutator, Watch::make(mutator, snapshot));
  if (watch.get() == nullptr) throw std::bad_alloc();
  snapshot.set(nullptr);
  mutator.collect();
  std::cout << "snapshot: " << (watch->get() == nullptr ? "freed" : "alive") << '\n';
} catch (const std::bad_alloc&) {
  std::cerr << "out of memory\n";
  return 1;
}
