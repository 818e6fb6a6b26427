// A rough guess at what a scenario's roots hold, so that the next step can be aimed at something.
//
// It ignores the schedule, failed allocations and cleared references. A wrong guess costs one step
// that does nothing; it can never hide a bug, because the oracle does not consult it.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "repro/scenario/step.h"

namespace midden::fuzz {

class Sketch {
 public:
  // Each kind can do what those before it can.
  enum class Kind : std::uint8_t { nothing, object, readable, writable, array };

  struct Object {
    Kind kind = Kind::nothing;
    std::uint32_t slots = 0;
  };

  void apply(std::size_t thread, const repro::Step& step);

  Object held_by(std::size_t thread, repro::Root root) const { return objects_[at(thread, root)]; }
  // The slots of the root's object that have been written, or some of them.
  std::vector<std::uint32_t> written_slots(std::size_t thread, repro::Root root) const;
  std::uint32_t heap_of(std::size_t thread) const { return heap_of_[thread]; }

 private:
  using ObjectIndex = std::uint32_t;
  static constexpr ObjectIndex null = 0;

  struct Edge {
    ObjectIndex holder;
    std::uint32_t slot;
    ObjectIndex target;
  };

  using RootsOfKind = std::array<ObjectIndex, repro::roots_per_kind>;
  using RootsOfThread = std::array<RootsOfKind, repro::root_kind_names.size()>;
  // The globals are kept as the first thread's.
  using RootsOfHeap = std::array<RootsOfThread, repro::max_threads>;

  ObjectIndex at(std::size_t thread, repro::Root root) const;
  void assign(std::size_t thread, repro::Root root, ObjectIndex object);
  void detach(std::size_t thread);

  ObjectIndex make(Object object, std::initializer_list<ObjectIndex> targets = {});
  ObjectIndex make_recursive(Object object);
  void link(ObjectIndex holder, std::uint32_t slot, ObjectIndex target);
  ObjectIndex follow(ObjectIndex holder, std::uint32_t slot) const;

  std::vector<Object> objects_{Object{}};
  std::vector<Edge> edges_;
  std::array<RootsOfHeap, repro::max_heaps> roots_{};
  std::array<std::uint32_t, repro::max_threads> heap_of_{};
};

}  // namespace midden::fuzz
