#include "props/containers/world.h"

#include <algorithm>
#include <utility>

namespace midden::props::containers {
namespace {

Config observed_by(Observer* observer, Config config) {
  config.observer = observer;
  return config;
}

template <class Container>
void furnish(World& world, Member<Container*> Holder::* field) {
  Container* const container = Container::make(world.mutator);
  require(container != nullptr, "an empty heap has room for an empty container");
  (world.holder.get()->*field).store(world.mutator, container);
}

}  // namespace

World::World(Config config, Subjects& counts)
    : subjects(counts), heap(observed_by(this, config)), encoding_(config.references) {
  holder.set(mutator, mutator.make<Holder>());
  furnish(*this, &Holder::vector);
  furnish(*this, &Holder::strong);
  furnish(*this, &Holder::weak);
}

void World::on_cycle(const CycleStats& cycle) {
  ++cycles_;
  ++(cycle.kind == Collection::minor ? subjects.minors : subjects.majors);
  subjects.objects_moved += cycle.objects_copied + cycle.objects_compacted;
}

std::optional<Word> World::make_box() {
  Box* const box = mutator.make<Box>();
  if (box == nullptr) {
    ran_out_of_room();
    return std::nullopt;
  }
  box->serial = model.objects.size();
  model.objects.emplace_back();
  return reinterpret_cast<Word>(box) | encoding_.tag;
}

Word World::plain_word(std::uint8_t number) const {
  const Word no_reference = encoding_.tag_mask & ~encoding_.tag;
  return number == 0 ? 0 : (number * word_bytes) | no_reference;
}

// Does without object_in, which is under test.
Box* World::box_in(Word word) const {
  const Word address = encoding_.address_in(word);
  const bool is_plain = !encoding_.is_reference(word) || address <= UINT8_MAX * word_bytes;
  return is_plain ? nullptr : reinterpret_cast<Box*>(address);
}

Item World::item_of(Word word) const {
  const Box* const box = box_in(word);
  if (box == nullptr) return {0, word};
  require(&type_of_object(box) == &type_of<Box> && box->serial < model.objects.size(),
          "a reference leads to a Box");
  return {box->serial, encoding_.with_address(word, 0)};
}

void World::set_root(std::size_t index, Word word) {
  roots.at(index).set(mutator, word);
  model.roots.at(index) = item_of(word);
}

void World::link(Word from, Word to) {
  Box* const box = box_in(from);
  if (box == nullptr) return;
  box->link.store(mutator, to);
  model.objects[box->serial].link = item_of(to);
}

void World::fill_with_ballast() {
  const std::size_t length = heap.config().block_bytes * 3 / 4;
  while (auto* const bytes = mutator.make<Array<std::byte>>(length)) {
    ballast.emplace_back(mutator, bytes);
  }
  ran_out_of_room();
}

bool World::ran_out_of_room() {
  const ProbeCounts probes = heap.probes();
  const std::uint64_t failures = probes[Probe::out_of_memory] + probes[Probe::size_refused];
  return std::exchange(failures_seen_, failures) != failures;
}

template <class Map>
std::vector<Binding> World::checked_bindings(const Map& map) {
  std::vector<Binding> bindings;
  for (std::size_t cursor = 0; const auto entry = map.next(cursor);) {
    require(map.get(mutator, entry->key) == entry->value, "a lookup finds what a walk finds");
    bindings.push_back({item_of(entry->key), item_of(entry->value)});
  }
  require(map.size() == bindings.size(), "a map's size is that of its walk");
  return bindings;
}

// On copies, so that each walk's own cursor grows stale over many steps.
template <class Map>
void World::check_open_walks(const Map& map, const ModelMap& expected) {
  for (OpenWalk walk : expected.walks) {
    const auto entry = map.next(walk.cursor);
    require(binding_of(entry) == expected.next(walk), "an open walk goes on where it stopped");
    if (entry && walk.lost_a_passed_entry) ++subjects.walk_outlasted_a_passed_entry;
  }
}

void World::follow_weak_deaths(const std::vector<Binding>& survivors) {
  for (const Binding& dead : model.follow_weak_deaths(survivors)) {
    ++subjects.weak_entry_died;
    if (model.objects[dead.value.serial].link == dead.key) ++subjects.value_died_holding_its_key;
  }
}

void World::check_against_model() {
  const Vector& vector = *holder->vector.get();
  require(vector.size() == model.vector.size(), "a vector has its model's size");
  require(vector.size() <= vector.capacity(), "a vector fits its capacity");
  for (std::size_t i = 0; i != vector.size(); ++i) {
    require(item_of(vector.get(i)) == model.vector[i], "a vector has its model's elements");
  }

  require(checked_bindings(*holder->strong.get()) == model.strong.bindings,
          "a strong map holds what was set, in that order");
  follow_weak_deaths(checked_bindings(*holder->weak.get()));
  check_open_walks(*holder->strong.get(), model.strong);
  check_open_walks(*holder->weak.get(), model.weak);

  for (const Persistent<Word>& root : roots) {
    const Box* const box = box_in(root.get());
    if (box == nullptr) continue;
    require((peek_id(mutator, box) != ObjectId::none) == model.objects[box->serial].was_key,
            "only adding a key gives it an ID");
  }
}

void World::check_nothing_dead_is_held() {
  std::vector<bool> on_heap(model.objects.size());
  on_heap[0] = true;
  std::size_t ephemerons = 0;
  walk_heap(mutator, [&](const ObjectInfo& info) {
    if (info.type == &type_of<Box>) on_heap.at(static_cast<Box*>(info.object)->serial) = true;
    if (info.type == &type_of<Ephemeron<Word, Word>>) ++ephemerons;
  });
  require(on_heap == model.reachable(), "a major leaves exactly the reachable objects");
  require(ephemerons <= holder->weak->capacity(), "dead entries are bounded by the capacity");
}

}  // namespace midden::props::containers
