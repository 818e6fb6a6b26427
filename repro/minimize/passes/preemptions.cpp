// Passes that take preemptions away, whether a thread's or a helper's.

#include "repro/scenario/preemptions.h"

#include <algorithm>
#include <bit>

#include "repro/minimize/passes/passes.h"

namespace midden::repro::passes {
namespace {

using Placed = std::vector<PlacedPreemption>;

constexpr std::size_t max_preemptions_for_pairs = 16;
constexpr std::size_t max_preemptions_for_rounds = 100;
constexpr std::size_t max_round = 4;

bool attempt_preemptions(Search& search, const Placed& preemptions) {
  return search.attempt_edit([&](Scenario& scenario) { set_preemptions(scenario, preemptions); });
}

Placed without(Placed preemptions, std::size_t begin, std::size_t end) {
  preemptions.erase(iterator_at(preemptions, begin), iterator_at(preemptions, end));
  return preemptions;
}

}  // namespace

// Delta debugging, as for steps.
void delete_preemptions(Search& search) {
  Placed left = preemptions_of(search.best());
  for (std::size_t length = std::bit_ceil(left.size()); length > 0; length /= 2) {
    for (std::size_t end = left.size(); end > 0;) {
      const std::size_t begin = end - std::min(end, length);
      Placed fewer = without(left, begin, end);
      if (attempt_preemptions(search, fewer)) left = std::move(fewer);
      end = begin;
    }
  }
}

// Preempted threads take turns. Without a whole round of turns, each runs on for longer, and the
// later preemptions still find them in the same order.
void delete_rounds(Search& search) {
  if (preemption_count(search.best()) < 2) return;
  const std::optional<Choices> choices = search.record_choices();
  if (!choices || choices->preemptions.size() > max_preemptions_for_rounds) return;
  Placed left = choices->preemptions;
  for (std::size_t length = 2; length <= max_round; ++length) {
    for (std::size_t end = left.size(); end >= length; end = std::min(end - 1, left.size())) {
      Placed fewer = without(left, end - length, end);
      if (attempt_preemptions(search, fewer)) left = std::move(fewer);
    }
  }
}

// A switch to another thread and the switch back can only go together.
void delete_preemption_pairs(Search& search) {
  const Placed all = preemptions_of(search.best());
  if (all.size() > max_preemptions_for_pairs) return;
  for (std::size_t later = 1; later < all.size(); ++later) {
    const Placed fewer = without(all, later, later + 1);
    for (std::size_t earlier = 0; earlier < later; ++earlier) {
      if (attempt_preemptions(search, without(fewer, earlier, earlier + 1))) return;
    }
  }
}

}  // namespace midden::repro::passes
