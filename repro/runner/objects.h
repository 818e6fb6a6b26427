// The scenario's objects, declared and used as an embedder would.

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "midden/gc.h"
#include "repro/shadow/layouts.h"

namespace midden::repro {

using Slot = Member<Word>;
using WeakWord = Weak<Word>;
using WordEphemeron = Ephemeron<Word, Word>;

// Destructors write their objects' serials here.
using Graveyard = std::vector<std::uint64_t>;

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
