// Steps around the containers: objects, roots, collections and a full heap.

#include "props/containers/steps.h"

namespace midden::props::containers {
namespace {

void make_object(World& world, Choices& choose) {
  if (const std::optional<Word> box = world.make_box()) world.set_root(choose.root(), *box);
}

void make_word(World& world, Choices& choose) {
  const Word word = world.plain_word(static_cast<std::uint8_t>(choose.up_to(3)));
  world.set_root(choose.root(), word);
}

// The same object under another tag is another key.
void retag(World& world, Choices& choose) {
  constexpr Word spare_bit = 2;
  const Word word = world.roots.at(choose.root()).get();
  if (world.box_in(word) != nullptr) world.set_root(choose.root(), word ^ spare_bit);
}

void link_objects(World& world, Choices& choose) {
  const Word from = world.roots.at(choose.root()).get();
  world.link(from, world.roots.at(choose.root()).get());
}

void collect_young(World& world, Choices& /*choose*/) { world.mutator.collect(Collection::minor); }

void collect_all(World& world, Choices& choose) {
  world.mutator.collect(choose.one_of({Collection::major, Collection::compacting}));
  world.check_against_model();
  world.check_nothing_dead_is_held();
}

// Leaves a few blocks free, or none.
void fill_heap(World& world, Choices& choose) {
  world.fill_with_ballast();
  world.ballast.resize(world.ballast.size() - std::min(choose.up_to(3), world.ballast.size()));
}

void empty_heap(World& world, Choices& /*choose*/) { world.ballast.clear(); }

}  // namespace

std::span<const Step> heap_steps() {
  static constexpr auto steps = std::to_array<Step>({{"object", make_object},
                                                     {"object", make_object},
                                                     {"word", make_word},
                                                     {"retag", retag},
                                                     {"link", link_objects},
                                                     {"minor", collect_young},
                                                     {"major", collect_all},
                                                     {"fill", fill_heap},
                                                     {"unfill", empty_heap}});
  return steps;
}

}  // namespace midden::props::containers
