// The objects and the growable array that several rows share.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <new>

#include "bench/rows/checksum.h"
#include "midden/gc.h"

namespace midden::bench {

template <class T>
T* or_throw(T* allocated) {
  if (allocated == nullptr) throw std::bad_alloc();
  return allocated;
}

template <class T>
using Slots = Array<Member<T*>>;

template <class T>
Slots<T>* make_slots(Mutator& mutator, std::size_t count) {
  return or_throw(mutator.make<Slots<T>>(count));
}

// An object that holds only numbers. `Bytes` includes its header.
template <std::size_t Bytes>
struct Record {
  std::array<std::uint64_t, (Bytes - header_bytes) / word_bytes> fields;

  static constexpr Layout layout() { return {"Record"}; }

  // Allocates, so it is a safepoint.
  static Record* make(Mutator& mutator, std::uint64_t seed) {
    Record* const record = or_throw(mutator.make<Record>());
    for (std::uint64_t& field : record->fields) field = seed++;
    return record;
  }

  std::uint64_t digest() const {
    std::uint64_t digest = 0;
    for (const std::uint64_t field : fields) digest = digest * 3 + field;
    return digest;
  }
};

// A rooted array that doubles when it is full, like a scripting language's list.
template <class T>
class Vector {
 public:
  explicit Vector(Mutator& mutator)
      : mutator_(mutator), slots_(mutator, make_slots<T>(mutator, initial_capacity)) {}

  // May allocate, so it is a safepoint. It roots `element` meanwhile, so the caller need not.
  void push(T* element) {
    if (size_ == slots_->size()) [[unlikely]] {
      const Rooted<T*> held(mutator_, element);
      grow();
      element = held.get();
    }
    (*slots_.get())[size_++].store(mutator_, element);
  }

  std::size_t size() const { return size_; }
  T* operator[](std::size_t index) const { return (*slots_.get())[index].get(); }

  Checksum checksum() const {
    Checksum checksum;
    for (std::size_t i = 0; i != size_; ++i) checksum.add((*this)[i]->digest());
    return checksum;
  }

 private:
  static constexpr std::size_t initial_capacity = 16;

  void grow() {
    Slots<T>* const bigger = make_slots<T>(mutator_, 2 * size_);
    copy_members(mutator_, bigger->data(), slots_->data(), size_);
    slots_.set(bigger);
  }

  Mutator& mutator_;
  Rooted<Slots<T>*> slots_;
  std::size_t size_ = 0;
};

// Allocates, so it is a safepoint.
template <class T>
void push_records(Mutator& mutator, Vector<T>& records, std::size_t count, std::uint64_t seed = 0) {
  for (std::size_t i = 0; i != count; ++i) records.push(T::make(mutator, seed + i));
}

}  // namespace midden::bench
