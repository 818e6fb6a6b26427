// The peers' rows, written for any C allocator. They do the same work as rows/classics.cpp and
// `retain`, on objects with the same payload.

#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <future>
#include <new>
#include <span>

#include "bench/peers/serve.h"
#include "bench/rows/checksum.h"
#include "bench/rows/shapes.h"

namespace midden::bench::peers {

// Each function returns uninitialised memory, or null if there is none.
template <class A>
concept Allocator = requires(std::size_t bytes) {
  { A::allocate_numbers(bytes) } -> std::same_as<void*>;
  { A::allocate_pointers(bytes) } -> std::same_as<void*>;
  typename A::ThreadScope;  // a thread other than the main one holds this while it allocates
};

// An allocator without a collector. A row frees what it drops, but not what it keeps to the end.
template <class A>
concept Manual = requires(void* object) { A::free(object); };

template <Allocator A>
class Programs {
 public:
  static std::array<Program, 5> all() {
    return {
        {{"ring", ring}, {"ring2", ring2}, {"retain", retain}, {"trees", trees}, {"table", table}}};
  }

 private:
  static void* or_throw(void* allocated) {
    if (allocated == nullptr) throw std::bad_alloc();
    return allocated;
  }

  static void drop(void* object) {
    if constexpr (Manual<A>) A::free(object);
  }

  template <class T>
  static std::span<T*> make_slots(std::size_t count) {
    return {static_cast<T**>(or_throw(A::allocate_pointers(count * sizeof(T*)))), count};
  }

  template <std::size_t Words>
  struct Numbers {
    std::array<std::uint64_t, Words> fields;

    static Numbers* make(std::uint64_t seed) {
      auto* const numbers = new (or_throw(A::allocate_numbers(sizeof(Numbers)))) Numbers;
      for (std::uint64_t& field : numbers->fields) field = seed++;
      return numbers;
    }

    std::uint64_t digest() const {
      std::uint64_t folded = 0;
      for (const std::uint64_t field : fields) folded = folded * 3 + field;
      return folded;
    }
  };
  using Entry = Numbers<3>;
  using Record = Numbers<7>;

  struct Tree {
    Tree* left;
    Tree* right;

    static Tree* build(int depth) {
      Tree* const left = depth == 0 ? nullptr : build(depth - 1);
      Tree* const right = depth == 0 ? nullptr : build(depth - 1);
      return new (or_throw(A::allocate_pointers(sizeof(Tree)))) Tree{left, right};
    }

    // Counts and frees in one walk, so a manual allocator does not pay for a second one.
    static std::uint64_t count_and_drop(Tree* tree) {
      const std::uint64_t nodes =
          tree->left == nullptr ? 1 : 1 + count_and_drop(tree->left) + count_and_drop(tree->right);
      drop(tree);
      return nodes;
    }

    std::uint64_t count() const { return left == nullptr ? 1 : 1 + left->count() + right->count(); }
  };

  static Checksum checksum_of(auto slots) {
    Checksum checksum;
    for (const auto* const numbers : slots) checksum.add(numbers->digest());
    return checksum;
  }

  static Checksum ring() {
    const std::span<Entry*> slots = make_slots<Entry>(shapes::ring_slots);
    std::ranges::fill(slots, nullptr);
    Checksum checksum;
    std::size_t index = 0;
    for (std::uint64_t seed = 0; seed != shapes::ring_objects; ++seed) {
      Entry* const fresh = Entry::make(seed);
      if (Entry* const evicted = slots[index]) {
        checksum.add(evicted->digest());
        drop(evicted);
      }
      slots[index] = fresh;
      if (++index == shapes::ring_slots) index = 0;
    }
    return checksum;
  }

  static Checksum ring2() {
    std::future<Checksum> other = std::async(std::launch::async, [] {
      [[maybe_unused]] const typename A::ThreadScope scope;
      return ring();
    });
    Checksum checksum = ring();
    checksum.add(other.get());
    return checksum;
  }

  static Checksum retain() {
    std::span<Record*> slots = make_slots<Record>(16);
    for (std::size_t size = 0; size != shapes::retain_records; ++size) {
      Record* const fresh = Record::make(size);
      if (size == slots.size()) {
        const std::span<Record*> bigger = make_slots<Record>(2 * size);
        std::ranges::copy(slots, bigger.begin());
        drop(static_cast<void*>(slots.data()));
        slots = bigger;
      }
      slots[size] = fresh;
    }
    return checksum_of(slots.first(shapes::retain_records));
  }

  static Checksum trees() {
    Checksum checksum;
    checksum.add(Tree::count_and_drop(Tree::build(shapes::stretch_depth)));
    const Tree* const long_lived = Tree::build(shapes::long_lived_depth);
    for (int depth = shapes::least_depth; depth <= shapes::long_lived_depth; depth += 2) {
      for (std::size_t i = 0; i != shapes::trees_of_depth(depth); ++i) {
        checksum.add(Tree::count_and_drop(Tree::build(depth)));
      }
    }
    checksum.add(long_lived->count());
    return checksum;
  }

  static Checksum table() {
    const std::span<Entry*> slots = make_slots<Entry>(shapes::table_slots);
    for (std::size_t index = 0; index != slots.size(); ++index) slots[index] = Entry::make(index);
    shapes::XorShift64 random;
    for (std::uint64_t seed = 0; seed != shapes::table_replacements; ++seed) {
      Entry* const fresh = Entry::make(seed);
      Entry*& slot = slots[random.next() % shapes::table_slots];
      drop(slot);
      slot = fresh;
    }
    return checksum_of(slots);
  }
};

}  // namespace midden::bench::peers
