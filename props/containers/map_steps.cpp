#include <algorithm>
#include <type_traits>

#include "props/containers/steps.h"

namespace midden::props::containers {
namespace {

template <class Map>
class MapSteps {
 public:
  static std::span<const Step> all() {
    static constexpr auto steps = std::to_array<Step>({{"set", set_roots},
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
    return steps;
  }

 private:
  static constexpr bool is_weak = std::is_same_v<Map, WeakMap>;

  static Map& map_in(World& world) {
    if constexpr (is_weak) {
      return *world.holder->weak.get();
    } else {
      return *world.holder->strong.get();
    }
  }
  static ModelMap& model_in(World& world) {
    return is_weak ? world.model.weak : world.model.strong;
  }

  static bool set(World& world, Handle<Word> key, Handle<Word> value) {
    const Map* const was_at = &map_in(world);
    const std::size_t capacity = was_at->capacity();
    const std::size_t most_entries = model_in(world).bindings.size();
    const bool succeeded = map_in(world).set(world.mutator, key, value);

    if (world.ran_out_of_room()) {
      ++(succeeded ? world.subjects.map_made_room_by_packing : world.subjects.map_found_no_room);
      if (!succeeded) return false;
    }
    require(succeeded, "a map fails only when there is no room");
    if (const Map& map = map_in(world); map.capacity() != capacity) {
      require(map.capacity() <= 4 * std::max<std::size_t>(most_entries, 1),
              "a map's new capacity is at most four times its size");
      if (&map != was_at) ++world.subjects.map_moved_as_it_grew;
    }
    const Item key_item = world.item_of(key.get());
    model_in(world).set(key_item, world.item_of(value.get()));
    world.model.objects[key_item.serial].was_key = true;
    return true;
  }

  static void set_roots(World& world, Choices& choose) {
    const Handle<Word> key = world.roots.at(choose.root());
    set(world, key, world.roots.at(choose.root()));
  }

  // Each value holds its own key, or else the next key is the last value.
  static void set_many(World& world, Choices& choose) {
    const bool chained = choose.flag();
    Rooted<Word> key(world.mutator, world.roots.at(choose.root()).get());
    for (std::size_t left = choose.up_to(100); left != 0; --left) {
      if (map_in(world).size() >= max_items || world.cycles() >= max_cycles) return;
      const std::optional<Word> box = world.make_box();
      if (!box) return;
      const Rooted<Word> value(world.mutator, *box);
      if (!chained) world.link(value.get(), key.get());
      if (!set(world, key, value)) return;
      key.set(chained ? value.get() : world.make_box().value_or(0));
    }
  }

  static void set_elements(World& world, Choices& choose) {
    const Handle<Word> value = world.roots.at(choose.root());
    const std::size_t stride = 1 + choose.up_to(3);
    for (std::size_t i = 0; i < world.model.vector.size(); i += stride) {
      if (world.cycles() >= max_cycles) return;
      if (!set(world, Rooted<Word>(world.mutator, world.holder->vector->get(i)), value)) return;
    }
  }

  static void churn_in_full_heap(World& world, Choices& choose) {
    const Handle<Word> key = world.roots.at(choose.root());
    world.fill_with_ballast();
    for (std::size_t left = choose.up_to(20); left != 0 && set(world, key, key); --left) {
      erase_key(world, key.get());
    }
    world.ballast.clear();
  }

  static void get(World& world, Choices& choose) {
    const Word key = world.roots.at(choose.root()).get();
    const std::optional<Word> value = map_in(world).get(world.mutator, key);
    const auto item = value ? std::optional(world.item_of(*value)) : std::nullopt;
    require(item == model_in(world).get(world.item_of(key)), "a lookup finds what was set");
    if (value) world.set_root(choose.root(), *value);
  }

  static void erase_key(World& world, Word key) {
    require(map_in(world).erase(world.mutator, key) == model_in(world).erase(world.item_of(key)),
            "erase says whether the key was there");
    require(!map_in(world).get(world.mutator, key), "an erased key is absent");
  }

  static void erase(World& world, Choices& choose) {
    erase_key(world, world.roots.at(choose.root()).get());
  }

  // This may revive a key that is unreachable, but not yet freed.
  static void take_key(World& world, Choices& choose) {
    std::size_t cursor = 0;
    for (std::size_t skipped = choose.up_to(model_in(world).bindings.size()); skipped != 0;
         --skipped) {
      map_in(world).next(cursor);
    }
    if (const auto entry = map_in(world).next(cursor)) world.set_root(choose.root(), entry->key);
  }

  // Erases some of the entries as it goes, and collects once on the way.
  static void walk(World& world, Choices& choose) {
    const std::size_t stride = 1 + choose.up_to(7);
    const std::size_t collects_at = choose.up_to(15);
    const Collection kind = choose.one_of({Collection::minor, Collection::compacting});
    std::vector<Binding> kept;
    std::size_t seen = 0;
    for (std::size_t cursor = 0; const auto entry = map_in(world).next(cursor);) {
      if (++seen % stride == 0) {
        erase_key(world, entry->key);
      } else {
        kept.push_back({world.item_of(entry->key), world.item_of(entry->value)});
      }
      if (seen == collects_at) world.mutator.collect(kind);
    }
    if (is_weak) world.follow_weak_deaths(kept);
    require(kept == model_in(world).bindings, "a walk meets each entry once");
  }

  // Takes an open walk further, or starts it again. It may erase what it meets, as a queue does.
  static void advance(World& world, Choices& choose) {
    OpenWalk& open = model_in(world).walks.at(choose.up_to(walk_count - 1));
    if (choose.up_to(7) == 0) open = {};
    const bool erases = choose.flag();
    for (std::size_t left = 1 + choose.up_to(15); left != 0; --left) {
      const auto entry = map_in(world).next(open.cursor);
      require(world.binding_of(entry) == model_in(world).next(open),
              "an open walk goes on where it stopped");
      if (entry && erases) erase_key(world, entry->key);
    }
  }

  static void shrink(World& world, Choices& choose) {
    if (choose.up_to(3) == 0) {
      map_in(world).clear(world.mutator);
      model_in(world).clear();
    } else if (!map_in(world).shrink_to_fit(world.mutator)) {
      require(world.ran_out_of_room(), "a map fails only when there is no room");
      return;
    }
    const std::size_t entries = model_in(world).bindings.size();
    require(map_in(world).capacity() <= (entries == 1 ? 4 : 2 * entries),
            "a shrunk map is at least half full");
  }
};

}  // namespace

std::span<const Step> strong_map_steps() { return MapSteps<StrongMap>::all(); }
std::span<const Step> weak_map_steps() { return MapSteps<WeakMap>::all(); }

}  // namespace midden::props::containers
