#include "support.h"

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

namespace midden::test {

Config small_config() {
  const auto block = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  return {.heap_limit_bytes = 4096 * block,
          .block_bytes = block,
          .large_object_bytes = block / 2,
          .initial_nursery_bytes = 256 * block,
          .min_nursery_bytes = 256 * block,
          .max_nursery_bytes = 256 * block,
          .min_old_growth_bytes = 512 * block};
}

std::size_t resident_bytes(std::uintptr_t start, std::size_t bytes) {
  const auto page_bytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  std::vector<unsigned char> pages(bytes / page_bytes);
  EXPECT_EQ(mincore(reinterpret_cast<void*>(start - start % page_bytes), bytes, pages.data()), 0);
  const auto resident = std::ranges::count_if(pages, [](auto page) { return (page & 1U) != 0; });
  return static_cast<std::size_t>(resident) * page_bytes;
}

Node* make_node(Mutator& mutator, std::uint64_t value) {
  Node* const node = mutator.make<Node>();
  if (node != nullptr) node->value = value;
  return node;
}

Node* make_list(Mutator& mutator, std::size_t length) {
  Rooted<Node*> list(mutator);
  for (std::size_t value = 1; value <= length; ++value) {
    Node* const node = make_node(mutator, value);
    if (node == nullptr) return nullptr;
    node->next.store(mutator, list.get());
    list.set(node);
  }
  return list.get();
}

std::size_t intact_length(const Node* list) {
  const std::size_t length = list != nullptr ? list->value : 0;
  for (std::size_t value = length; value != 0; --value, list = list->next.get()) {
    if (list == nullptr || list->value != value) return 0;
  }
  return list == nullptr ? length : 0;
}

Nodes* make_sparse_blocks(Runtime& runtime, std::size_t blocks) {
  constexpr std::size_t stride = 16;
  Mutator& mutator = runtime.mutator;
  const std::size_t count = blocks * runtime.heap.config().block_bytes / node_bytes / stride;
  const Rooted<Nodes*> kept(mutator, mutator.make<Nodes>(count));
  const Rooted<Node*> list(mutator, make_list(mutator, count * stride));
  runtime.major();

  Node* node = list.get();
  for (std::size_t i = 0; i != count; ++i) {
    Node* const keeper = node;
    for (std::size_t skipped = 0; skipped != stride; ++skipped) node = node->next.get();
    keeper->next.store(mutator, nullptr);
    keeper->value = i;
    (*kept.get())[i].store(mutator, keeper);
  }
  return kept.get();
}

}  // namespace midden::test
