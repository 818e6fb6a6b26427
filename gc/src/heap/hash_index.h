#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "heap/shared_probes.h"
#include "midden/internal/list.h"
#include "platform/scratch.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// An intrusive, chained hash table. Keys may repeat. No operation can fail, so a pause may re-key
// entries freely: if the table cannot grow, its chains just get longer.
//
// A Node derives from Link<By>, and By::key_of(node) is its key.
template <class Node, class By>
class HashIndex {
 public:
  ~HashIndex() { free_buckets(allocated_); }

  void insert(Node& node) {
    bucket_for(By::key_of(node)).push_back(node);
    ++size_;
  }

  void erase(Node& node) {
    node.Link<By>::unlink();
    --size_;
  }

  // Returns null if no node has this key.
  Node* find(std::uint64_t key) {
    for (Node& node : bucket_for(key)) {
      if (By::key_of(node) == key) return &node;
    }
    return nullptr;
  }

  void grow_if_crowded(SharedProbes& probes) {
    if (size_ <= buckets_.size()) return;
    const std::size_t count = std::bit_ceil(size_);
    auto* const grown = platform::new_scratch<Bucket>(count);
    probes.hit(grown != nullptr ? Probe::index_grew : Probe::scratch_failed);
    growth_failed_ = grown == nullptr;
    if (growth_failed_) return;
    for (Bucket& bucket : std::exchange(buckets_, {grown, count})) refile(bucket);
    free_buckets(std::exchange(allocated_, buckets_));
  }

  // Shrinks in place, without allocating, so that a pause may call it.
  void shrink_if_sparse() {
    const std::size_t count = std::max(std::bit_ceil(2 * size_), first_buckets_.size());
    if (buckets_.size() < 2 * count) return;
    Bucket all;
    for (Bucket& bucket : buckets_) all.splice(bucket);
    platform::discard_pages(&buckets_[count], buckets_.subspan(count).size_bytes());
    buckets_ = buckets_.first(count);
    refile(all);
  }

  std::size_t size() const { return size_; }

  void check_invariants() {
    MIDDEN_CHECK(size_ <= buckets_.size() || growth_failed_, "an index grows with its entries");
    std::size_t count = 0;
    for (Bucket& bucket : buckets_) {
      for (Node& node : bucket) {
        ++count;
        MIDDEN_CHECK(&bucket_for(By::key_of(node)) == &bucket, "an entry is under its present key");
      }
    }
    MIDDEN_CHECK(count == size_, "an index counts its entries");
  }

 private:
  using Bucket = List<Node, By>;

  Bucket& bucket_for(std::uint64_t key) {
    // Fibonacci hashing: the top bits of the product depend on every bit of the key.
    constexpr std::uint64_t golden_ratio = 0x9e37'79b9'7f4a'7c15;
    return buckets_[(key * golden_ratio) >> (64 - std::countr_zero(buckets_.size()))];
  }

  void refile(Bucket& nodes) {
    while (Node* const node = nodes.pop_front()) bucket_for(By::key_of(*node)).push_back(*node);
  }

  void free_buckets(std::span<Bucket> buckets) {
    if (buckets.data() != first_buckets_.data()) {
      platform::delete_scratch(buckets.data(), buckets.size());
    }
  }

  std::array<Bucket, 4> first_buckets_;
  std::span<Bucket> allocated_{first_buckets_};
  std::span<Bucket> buckets_{allocated_};  // the prefix in use; its size is a power of two
  std::size_t size_ = 0;
  bool growth_failed_ = false;  // the last attempt to grow failed
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
