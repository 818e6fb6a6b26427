// Mistakes that must not compile. CMakeLists.txt switches on one at a time, and says what the
// compiler must answer. With none switched on, the file is part of the build.

#include <string>

#include "support.h"

namespace midden::test {

// Assignments that would skip the barrier, and copies that would not be roots.
static_assert(!std::is_assignable_v<Member<Node*>&, Node*>);
static_assert(!std::is_copy_assignable_v<Member<Node*>>);
static_assert(!std::is_copy_assignable_v<OwnedMember<Node*>>);
static_assert(!std::is_copy_assignable_v<Node>);
static_assert(!std::is_assignable_v<Length&, std::size_t>);
static_assert(!std::is_move_constructible_v<Rooted<Node*>>);
static_assert(!std::is_convertible_v<Node*, Handle<Node*>>);
static_assert(!std::is_convertible_v<Rooted<Node*>&, Handle<Bytes*>>);
static_assert(!std::is_copy_constructible_v<Weak<Node*>>);
static_assert(!std::is_constructible_v<Handle<Node*>, Word>);
static_assert(!std::is_default_constructible_v<HeapVector<Node*>>);
static_assert(!std::is_default_constructible_v<IdentityMap<Node*, Node*>>);
static_assert(!Storable<std::uint32_t>);

namespace {

template <class Field, Mobility Kind = Mobility::movable>
struct Holding {
  Field field;

  static constexpr Layout layout() { return {"Holding", {}, Kind}; }
};

[[maybe_unused]] void* mistake(Mutator& mutator) {
#if defined(ASSIGNED_MEMBER)
  mutator.make<Node>()->next = nullptr;
#elif defined(MOVABLE_WITH_DESTRUCTOR)
  return mutator.make<Holding<std::string>>();
#elif defined(MOVABLE_WITH_ARGUMENTS)
  return mutator.make<Holding<int>>(1);
#elif defined(OVER_ALIGNED)
  return mutator.make<Holding<std::max_align_t>>();
#elif defined(THROWING_CONSTRUCTOR)
  return mutator.make<Holding<std::string, Mobility::non_moving>>("may throw");
#elif defined(LENGTH_NOT_FIRST)
  struct Text {
    using Element = char;
    Word hash;
    Length length;
    static constexpr Layout layout() { return {"Text"}; }
  };
  return mutator.make<Text>(1);
#elif defined(ELEMENT_WITH_DESTRUCTOR)
  return mutator.make<Array<std::string>>(1);
#elif defined(BARE_POINTER_ELEMENT)
  return mutator.make<Array<Node*>>(1);
#elif defined(WEAK_ELEMENT)
  return mutator.make<Array<Weak<Node*>>>(1);
#elif defined(CONTAINER_ELEMENT)
  return mutator.make<Array<HeapVector<Node*>>>(1);
#elif defined(TRACED_ELEMENT)
  struct Cell {
    Node* node;
    void trace(Visitor& visitor) { visitor.visit(node); }
  };
  return mutator.make<Array<Cell>>(1);
#endif
  return mutator.make<Holding<std::string, Mobility::non_moving>>();
}

}  // namespace
}  // namespace midden::test
