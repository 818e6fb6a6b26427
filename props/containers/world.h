// A heap with the real containers, and their model beside it.

#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "midden/gc.h"
#include "props/containers/exercise.h"
#include "props/containers/model.h"

namespace midden::props::containers {

using Vector = HeapVector<Word>;
using StrongMap = IdentityMap<Word, Word>;
using WeakMap = WeakIdentityMap<Word, Word>;

struct Box {
  Member<Word> link;
  std::size_t serial;

  static constexpr Layout layout() { return {"Box", {offsetof(Box, link)}}; }
};

// No root holds a container directly, so one that fails to root itself is caught.
struct Holder {
  Member<Vector*> vector;
  Member<StrongMap*> strong;
  Member<WeakMap*> weak;

  static constexpr Layout layout() {
    return {"Holder", {offsetof(Holder, vector), offsetof(Holder, strong), offsetof(Holder, weak)}};
  }
};

class World : private Observer {
 public:
  World(Config config, Subjects& counts);

  // Safepoint. A reference to a new Box, or nothing if there is no room.
  std::optional<Word> make_box();
  // The `number`th word that is no reference into the heap. The first is all zeros.
  Word plain_word(std::uint8_t number) const;
  Box* box_in(Word word) const;
  Item item_of(Word word) const;
  template <class Entry>
  std::optional<Binding> binding_of(const std::optional<Entry>& entry) const {
    if (!entry) return std::nullopt;
    return Binding{item_of(entry->key), item_of(entry->value)};
  }

  void set_root(std::size_t index, Word word);
  void link(Word from, Word to);

  // Safepoint.
  void fill_with_ballast();
  // Whether an allocation has failed since the last call.
  bool ran_out_of_room();
  std::uint64_t cycles() const { return cycles_; }

  void check_against_model();
  // Right after a major, and check_against_model.
  void check_nothing_dead_is_held();
  void follow_weak_deaths(const std::vector<Binding>& survivors);

  Subjects& subjects;
  Model model;
  Heap heap;
  Mutator mutator{heap};
  Persistent<Holder*> holder;
  std::array<Persistent<Word>, root_count> roots;
  std::vector<Persistent<Array<std::byte>*>> ballast;

 private:
  void on_cycle(const CycleStats& cycle) override;

  template <class Map>
  std::vector<Binding> checked_bindings(const Map& map);
  template <class Map>
  void check_open_walks(const Map& map, const ModelMap& expected);

  ReferenceEncoding encoding_;
  std::uint64_t cycles_ = 0;
  std::uint64_t failures_seen_ = 0;
};

}  // namespace midden::props::containers
