#include <algorithm>

#include "props/containers/steps.h"

namespace midden::props::containers {
namespace {

Vector& vector_in(World& world) { return *world.holder->vector.get(); }

// Makes a call that needs room for `count` elements, and checks what it does to the capacity.
template <class Call>
bool grow_vector(World& world, std::size_t count, Call call) {
  const Vector* const was_at = &vector_in(world);
  const std::size_t before = was_at->capacity();
  const bool succeeded = call(vector_in(world));
  const std::size_t after = vector_in(world).capacity();

  require(succeeded != world.ran_out_of_room(), "a vector fails just when there is no room");
  if (!succeeded) ++world.subjects.vector_found_no_room;
  if (!succeeded || count <= before) {
    require(after == before, "a vector grows only when it must");
  } else {
    require(after == std::max({count, 2 * before, std::size_t{4}}), "a vector grows by doubling");
    if (&vector_in(world) != was_at) ++world.subjects.vector_moved_as_it_grew;
  }
  return succeeded;
}

bool push_word(World& world, Handle<Word> value) {
  const bool pushed = grow_vector(world, world.model.vector.size() + 1, [&](Vector& vector) {
    return vector.push_back(world.mutator, value);
  });
  if (pushed) world.model.vector.push_back(world.item_of(value.get()));
  return pushed;
}

void push_root(World& world, Choices& choose) { push_word(world, world.roots.at(choose.root())); }

void push_many(World& world, Choices& choose) {
  for (std::size_t left = choose.up_to(100); left != 0; --left) {
    if (world.model.vector.size() >= max_items || world.cycles() >= max_cycles) return;
    const std::optional<Word> box = world.make_box();
    if (!box || !push_word(world, Rooted<Word>(world.mutator, *box))) return;
  }
}

void push_into_full_heap(World& world, Choices& choose) {
  const Handle<Word> value = world.roots.at(choose.root());
  world.fill_with_ballast();
  while (world.model.vector.size() < max_items && push_word(world, value)) {
  }
  world.ballast.clear();
}

void insert_root(World& world, Choices& choose) {
  std::vector<Item>& model = world.model.vector;
  const std::size_t index = choose.up_to(model.size());
  const std::size_t root = choose.root();
  const bool inserted = grow_vector(world, model.size() + 1, [&](Vector& vector) {
    return vector.insert(world.mutator, index, world.roots.at(root));
  });
  if (!inserted) return;
  model.insert(model.begin() + static_cast<std::ptrdiff_t>(index), world.model.roots.at(root));
}

void remove_element(World& world, Choices& choose) {
  std::vector<Item>& model = world.model.vector;
  if (model.empty()) return;
  const bool pops = choose.flag();
  const std::size_t index = pops ? model.size() - 1 : choose.up_to(model.size() - 1);
  Vector& vector = vector_in(world);
  const Word removed = pops ? vector.pop_back(world.mutator) : vector.erase(world.mutator, index);
  require(world.item_of(removed) == model[index], "a vector gives the element that it removes");
  model.erase(model.begin() + static_cast<std::ptrdiff_t>(index));
}

void swap_with_root(World& world, Choices& choose) {
  std::vector<Item>& model = world.model.vector;
  if (model.empty()) return;
  const std::size_t index = choose.up_to(model.size() - 1);
  const std::size_t root = choose.root();
  const Word element = vector_in(world).get(index);
  vector_in(world).set(world.mutator, index, world.roots.at(root).get());
  model[index] = world.model.roots.at(root);
  world.set_root(root, element);
}

void resize_vector(World& world, Choices& choose) {
  const std::size_t count = choose.up_to(world.model.vector.size() + 8);
  const auto call = [&](Vector& vector) { return vector.resize(world.mutator, count); };
  if (grow_vector(world, count, call)) world.model.vector.resize(count);
}

void reserve_room(World& world, Choices& choose) {
  const auto count = choose.one_of<std::size_t>({0, 5, 100, 510, 511, 2000, SIZE_MAX});
  grow_vector(world, count, [&](Vector& vector) { return vector.reserve(world.mutator, count); });
}

void shrink_vector(World& world, Choices& choose) {
  if (choose.up_to(3) == 0) {
    vector_in(world).clear(world.mutator);
    world.model.vector.clear();
  } else if (!vector_in(world).shrink_to_fit(world.mutator)) {
    require(world.ran_out_of_room(), "a vector fails just when there is no room");
    return;
  }
  require(vector_in(world).capacity() == world.model.vector.size(), "a shrunk vector is full");
}

}  // namespace

std::span<const Step> vector_steps() {
  static constexpr auto steps = std::to_array<Step>({{"push", push_root},
                                                     {"push_many", push_many},
                                                     {"push_into_full_heap", push_into_full_heap},
                                                     {"insert", insert_root},
                                                     {"remove", remove_element},
                                                     {"swap", swap_with_root},
                                                     {"resize", resize_vector},
                                                     {"reserve", reserve_room},
                                                     {"shrink", shrink_vector}});
  return steps;
}

}  // namespace midden::props::containers
