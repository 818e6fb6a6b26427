// The weak references and ephemerons that a trace has found. Every list here runs through the cells
// themselves, so nothing is allocated.
//
// An ephemeron whose key is not marked yet waits on the key's header. Marking reads that header
// anyway, and wakes the waiters, so a chain of ephemerons takes linear time in any order.

#pragma once

#include <utility>

#include "heap/object.h"
#include "midden/weak.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

class WeakCells {
 public:
  void add(WeakCell& cell) { weak_.add(cell); }
  void add(EphemeronCell& cell) { ephemerons_.add(cell); }

  // Each gives null when none is left, and leaves the cell's link null.
  WeakCell* take_weak() { return weak_.take(); }
  EphemeronCell* take_ephemeron() { return ephemerons_.take(); }

  // Requires that none of the other's ephemerons is waiting or ready.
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

  // Gives the key its header back, and makes its waiters ready.
  void wake(Ref key) {
    stop_waiting(key, [this](EphemeronCell& cell) { make_ready(cell); });
  }
  // Gives a dead key its header back, which its destructor may need.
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
    Cell* last = nullptr;  // while there is a first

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
