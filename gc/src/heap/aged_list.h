#pragma once

#include <cstdint>

#include "midden/internal/check.h"
#include "midden/internal/list.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// How much of the heap a pass concerns.
enum class Extent : std::uint8_t { young, all };

// Off-heap entries that each refer to an object, filed by that object's generation so that a minor
// never meets the old ones.
template <class Node, class Tag = void>
class AgedList {
 public:
  void add(Node& node, bool object_is_young) { (object_is_young ? young_ : old_).push_back(node); }

  bool has_young() const { return !young_.empty(); }
  // For when every young object has turned old where it stands.
  void promote_all() { old_.splice(young_); }

  // The old first. Null if there is none.
  Node* pop() { return old_.empty() ? young_.pop_front() : old_.pop_front(); }

  template <class Visit>
  void for_each(Visit visit) {
    old_.for_each(visit);
    young_.for_each(visit);
  }

  // Takes out the entries within `extent`, and hands each to `refile`, which may add it again.
  // If `refile` threw, the rest would be lost.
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
