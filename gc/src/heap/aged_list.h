#pragma once

#include <cstdint>

#include "midden/internal/check.h"
#include "midden/internal/list.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// The part of the heap that an operation covers.
enum class Extent : std::uint8_t { young, all };

// A list of off-heap entries that each refer to an object. Entries for young and old objects are
// kept apart, so that a minor never visits the old ones.
template <class Node, class Tag = void>
class AgedList {
 public:
  void add(Node& node, bool object_is_young) { (object_is_young ? young_ : old_).push_back(node); }

  bool has_young() const { return !young_.empty(); }
  // Call this when every young object has been promoted in place.
  void promote_all() { old_.splice(young_); }

  // Removes and returns an entry, old entries first. Returns null if the list is empty.
  Node* pop() { return old_.empty() ? young_.pop_front() : old_.pop_front(); }

  template <class Visit>
  void for_each(Visit visit) {
    old_.for_each(visit);
    young_.for_each(visit);
  }

  // Removes the entries within `extent` and passes each to `refile`, which may add it again.
  // `refile` must not throw, because the remaining entries would be lost.
  template <class Refile>
  void take_each(Extent extent, Refile refile) {
    List<Node, Tag> taken;
    if (extent == Extent::all) taken.splice(old_);
    taken.splice(young_);
    while (Node* const node = taken.pop_front()) refile(*node);
  }

  template <class IsYoung>
  void check_invariants(IsYoung object_is_young) {
    for (Node& node : old_) MIDDEN_CHECK(!object_is_young(node), "no young object is filed as old");
    for (Node& node : young_)
      MIDDEN_CHECK(object_is_young(node), "no old object is filed as young");
  }

 private:
  List<Node, Tag> young_;
  List<Node, Tag> old_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
