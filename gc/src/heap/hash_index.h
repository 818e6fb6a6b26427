// An intrusive, chained hash table that grows by linear hashing: an insertion splits one bucket, so
// none takes long however large the table is. Keys may repeat.
//
// No operation can fail, so a pause may re-key entries freely. If the table cannot grow, its chains
// just get longer.

#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "heap/shared_probes.h"
#include "platform/scratch.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// A node's place in its bucket's chain. A node that is in several indexes has one for each `By`.
template <class By>
struct ChainLink {
  ChainLink* next = nullptr;
  ChainLink** from = nullptr;  // the word that points to this node

  // Replaces `other` in its chain, if it is in one. Requires that no thread is searching.
  void take_place_of(const ChainLink& other) {
    *this = other;
    if (from != nullptr) *from = this;
    if (next != nullptr) next->from = &next;
  }
};

// A Node derives from ChainLink<By>, and By::key_of(node) is its key. Only one thread at a time may
// use an index, except that any number may call try_find while one inserts and grows.
template <class Node, class By>
class HashIndex {
 public:
  HashIndex() { set_bucket_count(first_buckets_.size()); }
  HashIndex(const HashIndex&) = delete;
  HashIndex& operator=(const HashIndex&) = delete;
  ~HashIndex() { free_segments_from(1); }

  void insert(Node& node) {
    link(node, bucket_for(By::key_of(node), bucket_count()));
    ++size_;
  }

  void erase(Node& node) {
    unlink(node);
    --size_;
  }

  // Returns null if no node has this key.
  Node* find(std::uint64_t key) { return search(bucket_for(key, bucket_count()), key); }

  // Like find, but needs no lock. Returns nullopt if a bucket was split during the search, which
  // may have hidden the node. This is a seqlock's reader.
  std::optional<Node*> try_find(std::uint64_t key) {
    const std::size_t before = version_.load(std::memory_order_acquire);
    platform::switch_point();
    const std::optional<Node*> node = search(bucket_for(key, before / 2), key);
    if (node == nullptr && (before % 2 != 0 || version_.glance() != before)) return std::nullopt;
    return node;
  }

  // Makes room for one more node.
  void grow_if_crowded(SharedProbes& probes) {
    // The second split lets the table catch up after it has failed to grow.
    for (int splits = 0; splits != 2 && size_ >= bucket_count(); ++splits) {
      if (!ensure_segment_for(bucket_count(), probes)) break;
      split();
    }
    is_behind_ = is_behind_ && size_ >= bucket_count();
  }

  // Allocates nothing, so that a pause may call it.
  void shrink_if_sparse() {
    const std::size_t wanted = std::max(std::bit_ceil(2 * size_), first_buckets_.size());
    if (bucket_count() <= wanted) return;
    for (std::size_t index = wanted; index != bucket_count(); ++index) {
      while (Link* const node = bucket_at(index)) move(*node, bucket_at(index % wanted));
    }
    set_bucket_count(wanted);
    free_segments_from(segment_of(wanted));
  }

  std::size_t size() const { return size_; }

  void check_invariants() {
    MIDDEN_CHECK(size_ <= bucket_count() || is_behind_, "an index grows with its entries");
    std::size_t count = 0;
    for (std::size_t index = 0; index != bucket_count(); ++index) {
      for (Link* const* from = &bucket_at(index); *from != nullptr; from = &(*from)->next) {
        ++count;
        MIDDEN_CHECK((*from)->from == from, "a chain is linked both ways");
        MIDDEN_CHECK(&bucket_for(key_of(**from), bucket_count()) == &bucket_at(index),
                     "an entry is under its present key");
      }
    }
    MIDDEN_CHECK(count == size_, "an index counts its entries");
  }

 private:
  using Link = ChainLink<By>;
  using Bucket = Link*;

  static std::uint64_t key_of(const Link& node) {
    return By::key_of(static_cast<const Node&>(node));
  }

  // These two order a search's loads after the stores that they see. They have no switch point,
  // because a chain's length depends on addresses, and a scenario must repeat exactly.
  static Link* load(Link* const& word) { return __atomic_load_n(&word, __ATOMIC_ACQUIRE); }
  static void store(Link*& word, Link* node) { __atomic_store_n(&word, node, __ATOMIC_RELEASE); }

  static Node* search(const Bucket& bucket, std::uint64_t key) {
    Link* node = load(bucket);
    while (node != nullptr && key_of(*node) != key) node = load(node->next);
    return static_cast<Node*>(node);
  }

  static void link(Link& node, Bucket& bucket) {
    node.from = &bucket;
    store(node.next, bucket);
    if (bucket != nullptr) bucket->from = &node.next;
    store(bucket, &node);
  }

  static void unlink(Link& node) {
    store(*node.from, node.next);
    if (node.next != nullptr) node.next->from = node.from;
    store(node.next, nullptr);
    node.from = nullptr;
  }

  static void move(Link& node, Bucket& bucket) {
    unlink(node);
    link(node, bucket);
  }

  // The buckets never move. They lie in segments, each as large as all the earlier ones together.
  static constexpr std::size_t first_segment_bits = 2;
  static std::size_t segment_of(std::size_t index) {
    return static_cast<std::size_t>(std::bit_width(index >> first_segment_bits));
  }
  static std::size_t buckets_in(std::size_t segment) {
    return std::size_t{1} << (first_segment_bits + std::max(segment, std::size_t{1}) - 1);
  }
  Bucket& bucket_at(std::size_t index) const {
    const std::size_t segment = segment_of(index);
    return segments_[segment][index & (buckets_in(segment) - 1)];
  }

  // A key's bucket is given by the low bits of its hash, with one bit fewer if that bucket has yet
  // to be split off.
  Bucket& bucket_for(std::uint64_t key, std::size_t count) const {
    // This is SplitMix64's finaliser. Each bit of the result depends on every bit of the key.
    key = (key ^ (key >> 30U)) * 0xbf58'476d'1ce4'e5b9;
    key = (key ^ (key >> 27U)) * 0x94d0'49bb'1331'11eb;
    const std::size_t half = std::bit_floor(count);
    const std::size_t index = (key ^ (key >> 31U)) & (2 * half - 1);
    return bucket_at(index < count ? index : index - half);
  }

  std::size_t bucket_count() const { return version_.get_exclusive() / 2; }
  void set_bucket_count(std::size_t count) { version_.set_exclusive(2 * count); }

  bool ensure_segment_for(std::size_t index, SharedProbes& probes) {
    Bucket*& segment = segments_[segment_of(index)];
    if (segment != nullptr) return true;
    segment = platform::new_scratch<Bucket>(buckets_in(segment_of(index)));
    probes.hit(segment != nullptr ? Probe::index_grew : Probe::scratch_failed);
    is_behind_ = is_behind_ || segment == nullptr;
    return segment != nullptr;
  }

  void split() {
    const std::size_t count = bucket_count();
    Bucket& added = bucket_at(count) = nullptr;
    version_.store(2 * count + 1, std::memory_order_release);
    for (Link* next = bucket_at(count - std::bit_floor(count)); next != nullptr;) {
      Link& node = *std::exchange(next, next->next);
      if (&bucket_for(key_of(node), count + 1) == &added) move(node, added);
    }
    version_.store(2 * count + 2, std::memory_order_release);
  }

  void free_segments_from(std::size_t segment) {
    for (; segments_[segment] != nullptr; ++segment)
      platform::delete_scratch(std::exchange(segments_[segment], nullptr), buckets_in(segment));
  }

  std::array<Bucket, std::size_t{1} << first_segment_bits> first_buckets_{};
  std::array<Bucket*, 48> segments_{first_buckets_.data()};
  // Twice the number of buckets, plus one while a bucket is being split.
  platform::Atomic<std::size_t> version_;
  std::size_t size_ = 0;
  bool is_behind_ = false;  // growth has failed, and the table has not caught up since
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
