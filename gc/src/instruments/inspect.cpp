#include "midden/inspect.h"

#include <algorithm>
#include <deque>
#include <new>
#include <unordered_map>

#include "mutator/heap_state.h"
#include "mutator/pause.h"
#include "mutator/poll.h"

namespace midden::inline MIDDEN_FLAVOUR {
namespace internal {
namespace {

// Calls `walk(visit)`, but delays any std::bad_alloc from `visit` until the walk is over. An
// exception must not unwind through the embedder's callbacks, or through a root list, which is
// taken apart while it is walked.
template <class Walk, class Visit>
void without_unwinding(Walk walk, Visit visit) {
  bool out_of_memory = false;
  walk([&](Word& word, auto... details) {
    try {
      if (!out_of_memory) visit(word, details...);
    } catch (const std::bad_alloc&) {
      out_of_memory = true;
    }
  });
  if (out_of_memory) throw std::bad_alloc();
}

// A breadth-first search from the roots, which remembers how it first reached each object.
class RetentionSearch {
 public:
  RetentionSearch(const RootSet& roots, const Word& asking_root) : geometry_(roots.geometry) {
    without_unwinding([&](auto visit) { roots.for_each(Extent::all, visit); },
                      [&](const Word& word, RootKind kind, const char* name) {
                        if (&word != &asking_root) roots_.push_back({word, kind, name});
                      });
    for (std::size_t i = 0; i != roots_.size(); ++i) reach(roots_[i].word, {{}, EdgeKind::root, i});
  }

  std::optional<RetentionPath> path_to(Ref target) {
    while (!arrivals_.contains(target.address())) {
      if (frontier_.empty()) return std::nullopt;
      expand(frontier_.front());
      frontier_.pop_front();
    }
    std::vector<RetentionPath::Step> steps;
    for (Ref object = target;;) {
      const Arrival& arrival = arrivals_.at(object.address());
      const bool at_root = arrival.edge == EdgeKind::root;
      steps.push_back({arrival.edge,
                       at_root ? 0 : arrival.position,
                       {object.pointer(), &object.type(), object.bytes()}});
      if (at_root) {
        std::ranges::reverse(steps);
        const Root& root = roots_[arrival.position];
        return RetentionPath{root.kind, root.name, std::move(steps)};
      }
      object = arrival.holder;
    }
  }

 private:
  struct Root {
    Word word;
    RootKind kind;
    const char* name;
  };
  struct Arrival {
    Ref holder;
    EdgeKind edge;
    std::size_t position;  // a slot's offset, a callback's visit count, or an index into roots_
  };

  void reach(Word word, const Arrival& arrival) {
    if (!geometry_.refers_into_heap(word)) return;
    const Ref object = referent_of(geometry_, word);
    if (arrivals_.try_emplace(object.address(), arrival).second) frontier_.push_back(object);
  }

  void reach_value_of(Ref ephemeron) {
    reach(ephemeron.as<EphemeronCell>().value, {ephemeron, EdgeKind::ephemeron, 0});
  }

  void expand(Ref object) {
    for_each_mapped_slot(object, [&](const Word& slot) {
      reach(slot, {object, EdgeKind::slot, address_of(&slot) - object.address()});
    });
    std::size_t visits = 0;
    without_unwinding([&](auto visit) { for_each_traced_slot(geometry_, object, visit); },
                      [&](const Word& word) { reach(word, {object, EdgeKind::traced, visits++}); });

    if (object.type().strength == Strength::ephemeron) {
      const Word key = object.as<EphemeronCell>().key;
      const Address key_address = geometry_.encoding.address_in(key);
      if (geometry_.refers_into_heap(key) && !arrivals_.contains(key_address)) {
        ephemerons_by_key_.emplace(key_address, object);
      } else {
        reach_value_of(object);
      }
    }
    const auto [first, last] = ephemerons_by_key_.equal_range(object.address());
    std::for_each(first, last, [this](const auto& waiting) { reach_value_of(waiting.second); });
  }

  const HeapGeometry& geometry_;
  std::deque<Root> roots_;
  std::unordered_map<Address, Arrival> arrivals_;
  std::unordered_multimap<Address, Ref> ephemerons_by_key_;
  std::deque<Ref> frontier_;
};

std::string describe_edge(const RetentionPath::Step& step) {
  switch (step.edge) {
    case EdgeKind::slot: return "offset " + std::to_string(step.position) + " ";
    case EdgeKind::traced: return "traced reference " + std::to_string(step.position) + " ";
    case EdgeKind::ephemeron: return "value ";
    case EdgeKind::root: break;
  }
  return "";
}

}  // namespace
}  // namespace internal

void walk_heap(Mutator& mutator, const ObjectCallback& callback) {
  internal::serve_requests(state_of(mutator));
  internal::HeapState& heap = *state_of(mutator).heap;
  internal::in_pause(state_of(mutator), [&] {
    heap.probes.hit(Probe::heap_walked);
    heap.spaces.for_each_object([&](internal::Ref object, std::size_t bytes) {
      callback({object.pointer(), &object.type(), bytes});
    });
  });
}

std::optional<RetentionPath> why_alive(Mutator& mutator, Handle<void*> object) {
  internal::serve_requests(state_of(mutator));
  internal::HeapState& heap = *state_of(mutator).heap;
  return internal::in_pause(state_of(mutator), [&] {
    std::optional<RetentionPath> path = internal::RetentionSearch(heap.root_set, object.word())
                                            .path_to(internal::Ref(object.get()));
    if (path) heap.probes.hit(Probe::retention_explained);
    return path;
  });
}

std::string to_string(const RetentionPath& path) {
  std::string text = internal::description_of(path.root_kind);
  if (!path.root_name.empty()) text += " \"" + path.root_name + "\"";
  text += "\n";
  for (const RetentionPath::Step& step : path.steps) {
    text += "  " + internal::describe_edge(step) + "-> " + step.target.type->name + " (" +
            std::to_string(step.target.bytes) + " bytes)\n";
  }
  return text;
}

}  // namespace midden::inline MIDDEN_FLAVOUR
