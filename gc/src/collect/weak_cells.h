// The weak references and ephemerons that a trace has found. The lists are linked through the cells
// themselves, so nothing is allocated.
//
// An ephemeron whose key is not yet marked waits in a chain that starts at the key's header.
// Marking the key reads that header anyway, and wakes the waiters. So ephemerons that depend on
// each other take linear time, in whatever order they are found.

#pragma once

#include <utility>

#include "heap/object.h"
#include "midden/weak.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

class WeakCells {
 public:
  void add(WeakCell& cell) { weak_.add(cell); }
  void add(EphemeronCell& cell) { ephemerons_.add(cell); }

  // Each removes and returns one cell, with its link cleared. Returns null when none is left.
  WeakCell* take_weak() { return weak_.take(); }
  EphemeronCell* take_ephemeron() { return ephemerons_.take(); }

  // Moves all of `other`'s cells here. Requires that none of its ephemerons is waiting or ready.
  void take_over(WeakCells& other) {
    weak_.take_over(other.weak_);
    ephemerons_.take_over(other.ephemerons_);
  }

  template <class Visit>
  void for_each_ephemeron(Visit visit) {
    for (EphemeronCell* cell = ephemerons_.first; cell != nullptr; cell = cell->next_found)
      visit(*cell);
  }

  static void await(Ref key, EphemeronCell& cell) {
    cell.next_waiting = key.header().bits();
    key.set_header(Header::awaited_by(cell));
  }

  // Restores the key's header, and makes the ephemerons that waited on it ready.
  void wake(Ref key) {
    stop_waiting(key, [this](EphemeronCell& cell) { make_ready(cell); });
  }
  // Restores a dead key's header, because its destructor may need it.
  static void abandon(Ref key) {
    stop_waiting(key, [](EphemeronCell& /*cell*/) {});
  }

  // Ready ephemerons have a marked key, and a value that is yet to be traced.
  void make_ready(EphemeronCell& cell) {
    cell.next_waiting = address_of(std::exchange(ready_, &cell));
  }
  EphemeronCell* take_ready() {
    EphemeronCell* const cell = ready_;
    if (cell != nullptr)
      ready_ = reinterpret_cast<EphemeronCell*>(std::exchange(cell->next_waiting, 0));
    return cell;
  }

 private:
  template <class Cell>
  struct Found {
    Cell* first = nullptr;
    Cell* last = nullptr;  // valid only while `first` is not null

    void add(Cell& cell) {
      if (first == nullptr) last = &cell;
      cell.next_found = std::exchange(first, &cell);
    }
    Cell* take() {
      Cell* const cell = first;
      if (cell != nullptr) first = std::exchange(cell->next_found, nullptr);
      return cell;
    }
    void take_over(Found& other) {
      if (other.first == nullptr) return;
      if (first == nullptr) last = other.last;
      other.last->next_found = std::exchange(first, std::exchange(other.first, nullptr));
    }
  };

  template <class Visit>
  static void stop_waiting(Ref key, Visit visit) {
    while (key.header().is_awaited()) {
      EphemeronCell& cell = key.header().waiter();
      key.set_header(Header(std::exchange(cell.next_waiting, 0)));
      visit(cell);
    }
  }

  Found<WeakCell> weak_;
  Found<EphemeronCell> ephemerons_;
  EphemeronCell* ready_ = nullptr;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
