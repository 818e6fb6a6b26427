// The steps on a map. They are the same for the strong map and the weak map.

#include "props/containers/steps.h"

namespace midden::props::containers {
namespace {

// `real` points to the map's member of Holder, and `modelled` to its member of Model.
template <auto real, auto modelled>
class MapSteps {
 public:
  static Step choose_step(Choices& choose) {
    return choose.one_of<Step>({{"set", set_roots},
                                {"set", set_roots},
                                {"set_many", set_many},
                                {"set_elements", set_elements},
                                {"churn_in_full_heap", churn_in_full_heap},
                                {"get", get},
                                {"erase", erase},
                                {"take_key", take_key},
                                {"walk", walk},
                                {"advance", advance},
                                {"advance", advance},
                                {"shrink", shrink}});
  }

 private:
  // The map may move at any allocation, so the steps look it up again each time they use it.
  static auto& map_in(HeapUnderTest& sut) { return *(sut.holder.get()->*real).get(); }
  static ModelMap& model_in(HeapUnderTest& sut) { return sut.model.*modelled; }

  // Sets an entry in both the map and the model. Returns false if the heap had no room for it.
  static bool set(HeapUnderTest& sut, Handle<Word> key, Handle<Word> value) {
    const auto* const was_at = &map_in(sut);
    const std::size_t capacity = was_at->capacity();
    const std::size_t most_entries = model_in(sut).bindings.size();
    const bool succeeded = map_in(sut).set(sut.mutator, key, value);

    if (sut.ran_out_of_room()) {
      ++(succeeded ? sut.subjects.map_made_room_by_packing : sut.subjects.map_found_no_room);
      if (!succeeded) return false;
    }
    require(succeeded, "a map fails only when there is no room");
    if (const auto& map = map_in(sut); map.capacity() != capacity) {
      require(map.capacity() <= 4 * std::max<std::size_t>(most_entries, 1),
              "a map's new capacity is at most four times its size");
      if (&map != was_at) ++sut.subjects.map_moved_as_it_grew;
    }
    const Item key_item = sut.item_of(key.get());
    model_in(sut).set(key_item, sut.item_of(value.get()));
    sut.model.objects[key_item.serial].was_key = true;
    return true;
  }

  static void set_roots(HeapUnderTest& sut, Choices& choose) {
    const Handle<Word> key = sut.roots.at(choose.root());
    set(sut, key, sut.roots.at(choose.root()));
  }

  // Adds many entries, in one of two patterns that are hard for a weak map. Either each value is
  // the next entry's key, which makes a chain, or each value refers to its own key.
  static void set_many(HeapUnderTest& sut, Choices& choose) {
    const bool chained = choose.flag();
    Rooted<Word> key(sut.mutator, sut.roots.at(choose.root()).get());
    for (std::size_t left = choose.up_to(100); left != 0; --left) {
      if (map_in(sut).size() >= max_items || sut.has_run_enough()) return;
      const std::optional<Word> box = sut.make_box();
      if (!box) return;
      const Rooted<Word> value(sut.mutator, *box);
      if (!chained) sut.link(value.get(), key.get());
      if (!set(sut, key, value)) return;
      key.set(chained ? value.get() : sut.make_box().value_or(0));
    }
  }

  // Uses some of the vector's elements as keys.
  static void set_elements(HeapUnderTest& sut, Choices& choose) {
    const Handle<Word> value = sut.roots.at(choose.root());
    const std::size_t stride = 1 + choose.up_to(3);
    for (std::size_t i = 0; i < sut.model.vector.size(); i += stride) {
      if (sut.has_run_enough()) return;
      if (!set(sut, Rooted<Word>(sut.mutator, sut.holder->vector->get(i)), value)) return;
    }
  }

  // Sets and erases one key repeatedly in a full heap, so the map must reuse erased entries.
  static void churn_in_full_heap(HeapUnderTest& sut, Choices& choose) {
    const Handle<Word> key = sut.roots.at(choose.root());
    sut.fill_with_ballast();
    for (std::size_t left = choose.up_to(20); left != 0 && set(sut, key, key); --left) {
      erase_key(sut, key.get());
    }
    sut.ballast.clear();
  }

  static void get(HeapUnderTest& sut, Choices& choose) {
    const Word key = sut.roots.at(choose.root()).get();
    const std::optional<Word> value = map_in(sut).get(sut.mutator, key);
    const auto item = value ? std::optional(sut.item_of(*value)) : std::nullopt;
    require(item == model_in(sut).get(sut.item_of(key)), "a lookup finds what was set");
    if (value) sut.set_root(choose.root(), *value);
  }

  static void erase_key(HeapUnderTest& sut, Word key) {
    require(map_in(sut).erase(sut.mutator, key) == model_in(sut).erase(sut.item_of(key)),
            "erase says whether the key was there");
    require(!map_in(sut).get(sut.mutator, key), "an erased key is absent");
  }

  static void erase(HeapUnderTest& sut, Choices& choose) {
    erase_key(sut, sut.roots.at(choose.root()).get());
  }

  // Puts one of the map's keys into a root. That may revive a weak key which is unreachable but has
  // not been freed yet.
  static void take_key(HeapUnderTest& sut, Choices& choose) {
    std::size_t cursor = 0;
    for (std::size_t left = choose.up_to(model_in(sut).bindings.size()); left != 0; --left)
      map_in(sut).next(cursor);
    if (const auto entry = map_in(sut).next(cursor)) sut.set_root(choose.root(), entry->key);
  }

  // Walks the whole map. On the way it erases some entries, and may collect once.
  static void walk(HeapUnderTest& sut, Choices& choose) {
    const std::size_t stride = 1 + choose.up_to(7);
    const std::size_t collects_at = choose.up_to(15);
    const Collection kind = choose.one_of({Collection::minor, Collection::compacting});
    std::vector<Binding> kept;
    std::size_t seen = 0;
    for (std::size_t cursor = 0; const auto entry = map_in(sut).next(cursor);) {
      if (++seen % stride == 0) {
        erase_key(sut, entry->key);
      } else {
        kept.push_back({sut.item_of(entry->key), sut.item_of(entry->value)});
      }
      if (seen == collects_at) sut.mutator.collect(kind);
    }
    if (modelled == &Model::weak) sut.follow_weak_deaths(kept);
    require(kept == model_in(sut).bindings, "a walk meets each entry once");
  }

  // Continues or restarts an open walk. It may erase each entry that it meets, which uses the map
  // as a queue.
  static void advance(HeapUnderTest& sut, Choices& choose) {
    OpenWalk& open = model_in(sut).walks.at(choose.up_to(walk_count - 1));
    if (choose.up_to(7) == 0) open = {};
    const bool erases = choose.flag();
    for (std::size_t left = 1 + choose.up_to(15); left != 0; --left) {
      const auto entry = map_in(sut).next(open.cursor);
      require(sut.binding_of(entry) == model_in(sut).next(open),
              "an open walk goes on where it stopped");
      if (entry && erases) erase_key(sut, entry->key);
    }
  }

  static void shrink(HeapUnderTest& sut, Choices& choose) {
    if (choose.up_to(3) == 0) {
      map_in(sut).clear(sut.mutator);
      model_in(sut).clear();
    } else if (!map_in(sut).shrink_to_fit(sut.mutator)) {
      require(sut.ran_out_of_room(), "a map fails only when there is no room");
      return;
    }
    const std::size_t entries = model_in(sut).bindings.size();
    require(map_in(sut).capacity() <= (entries == 1 ? 4 : 2 * entries),
            "a shrunk map is at least half full");
  }
};

using StrongSteps = MapSteps<&Holder::strong, &Model::strong>;
using WeakSteps = MapSteps<&Holder::weak, &Model::weak>;

}  // namespace

Step choose_strong_map_step(Choices& choose) { return StrongSteps::choose_step(choose); }
Step choose_weak_map_step(Choices& choose) { return WeakSteps::choose_step(choose); }

}  // namespace midden::props::containers
