// The scenario's objects, declared and used as an embedder would.

#pragma once

#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "midden/gc.h"
#include "repro/oracle/midden/layouts.h"

namespace midden::repro {

using Slot = Member<Word>;
using WeakWord = Weak<Word>;
using WordEphemeron = Ephemeron<Word, Word>;

// What destructors have done.
struct Graveyard {
  std::vector<std::uint64_t> serials;
  std::size_t refunded_bytes = 0;
  std::atomic<std::size_t> owed_bytes = 0;    // external ones, that they have yet to remove
  std::atomic<std::size_t> malloc_bytes = 0;  // that foreign objects hold, and have not declared
};

// What a finalizer is registered with, in one word.
class FinalizerData {
 public:
  static FinalizerData of(std::uint64_t number, Action action, std::size_t owed_bytes) {
    return std::bit_cast<FinalizerData>(number << 34U | owed_bytes << 3U |
                                        static_cast<std::uint64_t>(action));
  }

  Action action() const { return static_cast<Action>(word_ & 7U); }
  // External ones, which it removes.
  std::size_t owed_bytes() const { return word_ >> 3U & 0x7fff'ffffU; }

 private:
  static_assert(action_names.size() <= 8);
  std::uint64_t word_;
};

std::optional<Kind> kind_of(const Type& type);
const Type& type_for(Shape shape);

// Safepoint. Null if there is no room.
void* allocate_object(Mutator& mutator, Shape shape, std::uint32_t length, Graveyard& graveyard);

// A view of an object, until the next safepoint.
class Object {
 public:
  explicit Object(void* pointer);

  void* pointer() const { return pointer_; }
  ObjectForm form() const { return form_; }

  // Whether it is as allocation should leave it.
  bool is_blank() const;
  void imprint(const Imprint& imprint, Graveyard& graveyard) const;

  // For a foreign object: its destructor removes these external bytes.
  void owe_external_bytes(std::size_t bytes) const;
  std::size_t owed_external_bytes() const;

  Word load(std::size_t slot) const;
  void store(Mutator& mutator, std::size_t slot, Word value) const;

  // Null unless the slot is a Member.
  Slot* member(std::size_t slot) const;
  // Empty unless all its slots are Members, side by side.
  std::span<Slot> consecutive_members() const;

 private:
  template <class T>
  T& as() const {
    return *static_cast<T*>(pointer_);
  }
  OwnedMember<Word>& owned_member(std::size_t slot) const;

  void* pointer_;
  ObjectForm form_;
};

}  // namespace midden::repro
