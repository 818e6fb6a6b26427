// The steps on the vector.

#include "props/containers/steps.h"

namespace midden::props::containers {
namespace {

// The vector may move at any allocation, so the steps look it up again each time they use it.
Vector& vector_in(HeapUnderTest& sut) { return *sut.holder->vector.get(); }

// Runs `call(vector)`, which needs room for `count` elements, and checks its effect on the vector's
// capacity. Returns false if the heap had no room.
bool grow_vector(HeapUnderTest& sut, std::size_t count, const auto& call) {
  const Vector* const was_at = &vector_in(sut);
  const std::size_t before = was_at->capacity();
  const bool succeeded = call(vector_in(sut));
  const std::size_t after = vector_in(sut).capacity();

  require(succeeded != sut.ran_out_of_room(), "a vector fails just when there is no room");
  if (!succeeded) ++sut.subjects.vector_found_no_room;
  if (!succeeded || count <= before) {
    require(after == before, "a vector grows only when it must");
  } else {
    require(after == std::max({count, 2 * before, std::size_t{4}}), "a vector grows by doubling");
    if (&vector_in(sut) != was_at) ++sut.subjects.vector_moved_as_it_grew;
  }
  return succeeded;
}

bool push_word(HeapUnderTest& sut, Handle<Word> value) {
  const auto push = [&](Vector& vector) { return vector.push_back(sut.mutator, value); };
  const bool pushed = grow_vector(sut, sut.model.vector.size() + 1, push);
  if (pushed) sut.model.vector.push_back(sut.item_of(value.get()));
  return pushed;
}

void push_root(HeapUnderTest& sut, Choices& choose) { push_word(sut, sut.roots.at(choose.root())); }

void push_many(HeapUnderTest& sut, Choices& choose) {
  for (std::size_t left = choose.up_to(100); left != 0; --left) {
    if (sut.model.vector.size() >= max_items || sut.has_run_enough()) return;
    const std::optional<Word> box = sut.make_box();
    if (!box || !push_word(sut, Rooted<Word>(sut.mutator, *box))) return;
  }
}

void push_into_full_heap(HeapUnderTest& sut, Choices& choose) {
  const Handle<Word> value = sut.roots.at(choose.root());
  sut.fill_with_ballast();
  while (sut.model.vector.size() < max_items && push_word(sut, value)) {
  }
  sut.ballast.clear();
}

void insert_root(HeapUnderTest& sut, Choices& choose) {
  std::vector<Item>& model = sut.model.vector;
  const std::size_t index = choose.up_to(model.size());
  const std::size_t root = choose.root();
  const Handle<Word> value = sut.roots.at(root);
  const auto insert = [&](Vector& vector) { return vector.insert(sut.mutator, index, value); };
  if (!grow_vector(sut, model.size() + 1, insert)) return;
  model.insert(model.begin() + static_cast<std::ptrdiff_t>(index), sut.model.roots.at(root));
}

void remove_element(HeapUnderTest& sut, Choices& choose) {
  std::vector<Item>& model = sut.model.vector;
  if (model.empty()) return;
  const bool pops = choose.flag();
  const std::size_t index = pops ? model.size() - 1 : choose.up_to(model.size() - 1);
  Vector& vector = vector_in(sut);
  const Word removed = pops ? vector.pop_back(sut.mutator) : vector.erase(sut.mutator, index);
  require(sut.item_of(removed) == model[index], "a vector gives the element that it removes");
  model.erase(model.begin() + static_cast<std::ptrdiff_t>(index));
}

void swap_with_root(HeapUnderTest& sut, Choices& choose) {
  std::vector<Item>& model = sut.model.vector;
  if (model.empty()) return;
  const std::size_t index = choose.up_to(model.size() - 1);
  const std::size_t root = choose.root();
  const Word element = vector_in(sut).get(index);
  vector_in(sut).set(sut.mutator, index, sut.roots.at(root).get());
  model[index] = sut.model.roots.at(root);
  sut.set_root(root, element);
}

void resize_vector(HeapUnderTest& sut, Choices& choose) {
  const std::size_t count = choose.up_to(sut.model.vector.size() + 8);
  const auto call = [&](Vector& vector) { return vector.resize(sut.mutator, count); };
  if (grow_vector(sut, count, call)) sut.model.vector.resize(count);
}

void reserve_room(HeapUnderTest& sut, Choices& choose) {
  const auto count = choose.one_of<std::size_t>({0, 5, 100, 510, 511, 2000, SIZE_MAX});
  grow_vector(sut, count, [&](Vector& vector) { return vector.reserve(sut.mutator, count); });
}

void shrink_vector(HeapUnderTest& sut, Choices& choose) {
  if (choose.up_to(3) == 0) {
    vector_in(sut).clear(sut.mutator);
    sut.model.vector.clear();
  } else if (!vector_in(sut).shrink_to_fit(sut.mutator)) {
    require(sut.ran_out_of_room(), "a vector fails just when there is no room");
    return;
  }
  require(vector_in(sut).capacity() == sut.model.vector.size(), "a shrunk vector is full");
}

}  // namespace

Step choose_vector_step(Choices& choose) {
  return choose.one_of<Step>({{"push", push_root},
                              {"push_many", push_many},
                              {"push_into_full_heap", push_into_full_heap},
                              {"insert", insert_root},
                              {"remove", remove_element},
                              {"swap", swap_with_root},
                              {"resize", resize_vector},
                              {"reserve", reserve_room},
                              {"shrink", shrink_vector}});
}

}  // namespace midden::props::containers
