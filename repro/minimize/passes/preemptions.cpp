// Passes that take preemptions away, whether a thread's or a helper's.

#include "repro/scenario/preemptions.h"

#include <algorithm>

#include "repro/minimize/passes/passes.h"
#include "support/delta_debugging.h"

namespace midden::repro::passes {
namespace {

using Placed = std::vector<PlacedPreemption>;

constexpr std::size_t max_preemptions_for_pairs = 16;
constexpr std::size_t max_preemptions_for_rounds = 100;
constexpr std::size_t max_round = 4;

bool attempt_preemptions(Search& search, const Placed& preemptions) {
  return search.attempt_edit([&](Scenario& scenario) { set_preemptions(scenario, preemptions); });
}

}  // namespace

void delete_preemptions(Search& search) {
  Placed left = preemptions_of(search.best());
  delta_debug(left, [&](Chunk chunk) {
    if (attempt_preemptions(search, without(left, chunk))) left = without(left, chunk);
  });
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
      Placed fewer = without(left, {end - length, end});
      if (attempt_preemptions(search, fewer)) left = std::move(fewer);
    }
  }
}

// A switch to another thread and the switch back can only go together.
void delete_preemption_pairs(Search& search) {
  const Placed all = preemptions_of(search.best());
  if (all.size() > max_preemptions_for_pairs) return;
  for (std::size_t later = 1; later < all.size(); ++later) {
    const Placed fewer = without(all, {later, later + 1});
    for (std::size_t earlier = 0; earlier < later; ++earlier) {
      if (attempt_preemptions(search, without(fewer, {earlier, earlier + 1}))) return;
    }
  }
}

}  // namespace midden::repro::passes
