// A model of the public API for rc::state, and the real thing beside it.
//
// It owes nothing to the runner or the shadow heap. It knows no generations either: it holds the
// collector only to what the headers promise an embedder.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include "midden/gc.h"
#include "repro/scenario/scenario.h"

namespace midden::props {

inline constexpr std::size_t model_roots = 4;  // the last is a pin
inline constexpr std::size_t model_slots = 2;

// Objects are numbered from 1 as they are made. Zero is null.
using Serial = std::size_t;

struct Model {
  struct Object {
    std::array<Serial, model_slots> slots{};
    bool watched = false;  // by a weak reference, an ID and a finalizer
    bool freed = false;    // for certain
  };

  std::set<Serial> reachable() const;

  std::array<Serial, model_roots> roots{};
  std::vector<Object> objects{1};
};

struct Cell {
  Member<Cell*> first;
  Serial serial;
  Member<Cell*> second;

  Member<Cell*>& slot(std::size_t index) { return index == 0 ? first : second; }
  static constexpr Layout layout() {
    return {"Cell", {offsetof(Cell, first), offsetof(Cell, second)}};
  }
};

class Runtime {
 public:
  explicit Runtime(const repro::HeapSettings& settings);

  Cell* get(std::size_t root) const;
  void set(std::size_t root, Cell* cell);
  void watch(std::size_t root);
  // Collects and finalizes until nothing more comes of it. Says how many rounds that took.
  std::size_t quiesce();

  // Fails the case unless the heap is as the model says.
  void check_against(const Model& model);
  std::size_t count_cells();

  Mutator& mutator() { return mutator_; }

 private:
  struct Watch {
    Serial serial;
    Persistent<Weak<Cell*>*> weak;
    ObjectId id;
  };

  void check_watch(const Watch& watch, const Model& model, bool reachable);

  Heap heap_;
  Mutator mutator_{heap_};
  std::array<Persistent<Cell*>, model_roots - 1> handles_;
  Pinned<Cell*> pin_;
  const Cell* pinned_at_ = nullptr;
  std::vector<Watch> watches_;
  std::multiset<Serial> finalized_;
};

}  // namespace midden::props
