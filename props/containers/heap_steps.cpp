// The steps that leave the containers alone. They change objects and roots, collect, or fill the
// heap.

#include "props/containers/steps.h"

namespace midden::props::containers {
namespace {

void make_object(HeapUnderTest& sut, Choices& choose) {
  if (const std::optional<Word> box = sut.make_box()) sut.set_root(choose.root(), *box);
}

void make_word(HeapUnderTest& sut, Choices& choose) {
  const Word word = sut.plain_word(static_cast<std::uint8_t>(choose.up_to(3)));
  sut.set_root(choose.root(), word);
}

// Changes a reference's tag. A map must treat the result as a different key for the same object.
void retag(HeapUnderTest& sut, Choices& choose) {
  constexpr Word spare_bit = 2;
  const Word word = sut.roots.at(choose.root()).get();
  if (sut.box_in(word) != nullptr) sut.set_root(choose.root(), word ^ spare_bit);
}

void link_objects(HeapUnderTest& sut, Choices& choose) {
  const Word from = sut.roots.at(choose.root()).get();
  sut.link(from, sut.roots.at(choose.root()).get());
}

void collect_young(HeapUnderTest& sut, Choices& /*choose*/) {
  sut.mutator.collect(Collection::minor);
}

void collect_all(HeapUnderTest& sut, Choices& choose) {
  sut.mutator.collect(choose.one_of({Collection::major, Collection::compacting}));
  sut.check_against_model();
  sut.check_nothing_dead_is_held();
}

// Fills the heap, and then lets go of up to three blocks.
void fill_heap(HeapUnderTest& sut, Choices& choose) {
  sut.fill_with_ballast();
  sut.ballast.resize(sut.ballast.size() - std::min(choose.up_to(3), sut.ballast.size()));
}

void empty_heap(HeapUnderTest& sut, Choices& /*choose*/) { sut.ballast.clear(); }

}  // namespace

Step choose_heap_step(Choices& choose) {
  return choose.one_of<Step>({{"object", make_object},
                              {"object", make_object},
                              {"word", make_word},
                              {"retag", retag},
                              {"link", link_objects},
                              {"minor", collect_young},
                              {"major", collect_all},
                              {"fill", fill_heap},
                              {"unfill", empty_heap}});
}

}  // namespace midden::props::containers
