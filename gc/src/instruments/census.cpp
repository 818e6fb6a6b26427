#include "instruments/census.h"

#include "collect/roots.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {
namespace {

class CensusTaker {
  using Kind = relocation::EventKind;

 public:
  explicit CensusTaker(HeapState& heap) : heap_(heap), geometry_(heap.spaces.geometry()) {}

  void take(Milestone milestone) {
    send(milestone, {}, {}, heap_.cycles);
    heap_.spaces.for_each_object([this](Ref object, std::size_t /*bytes*/) { list(object); });
    list_roots();
    heap_.ids.for_each_id([this](ObjectId id) {
      send(Kind::id_found, {}, Ref(heap_.ids.find(id)), static_cast<std::uint64_t>(id));
    });
    send(Kind::census_ended, {}, {}, 0);
  }

 private:
  void send(Kind kind, Ref object, Ref place, std::uint64_t number) const {
    heap_.spaces.report.send(kind, relocation::Helper::leader, object, place, number);
  }

  void list_word(Kind kind, Ref holder, Word word, std::uint64_t number) const {
    if (geometry_.refers_into_heap(word)) send(kind, holder, referent_of(geometry_, word), number);
  }

  void list(Ref object) {
    send(geometry_.is_young(object.address()) ? Kind::young_object : Kind::old_object, object, {},
         0);
    std::uint64_t position = 0;
    const auto strong = [&](Word slot) { list_word(Kind::strong_slot, object, slot, position++); };
    for_each_mapped_slot(object, strong);
    for_each_traced_slot(geometry_, object, strong);
    for_each_weak_slot(object,
                       [&](Word slot) { list_word(Kind::weak_slot, object, slot, position++); });
    if (const ObjectId id = heap_.ids.peek(object); id != ObjectId::none)
      send(Kind::id_peeked, object, {}, static_cast<std::uint64_t>(id));
  }

  void list_roots() {
    std::uint64_t queued = 0;
    for_each_root(heap_, Extent::all, [&](Word& word, RootKind kind, const char* /*name*/) {
      if (kind == RootKind::finalizer_queue)
        return list_word(Kind::queued_finalizer, {}, word, queued++);
      list_word(kind == RootKind::pinned ? Kind::pin : Kind::root, {}, word, address_of(&word));
    });
  }

  HeapState& heap_;
  const HeapGeometry& geometry_;
};

}  // namespace

void take_census(HeapState& heap, Milestone milestone) { CensusTaker(heap).take(milestone); }

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
