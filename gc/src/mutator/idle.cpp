#include "midden/mutator.h"
#include "mutator/heap_state.h"
#include "mutator/pause.h"
#include "mutator/poll.h"

namespace midden::inline MIDDEN_FLAVOUR {
namespace {

// Hashes the roots that can be read without a pause: this mutator's Rooteds, and the handles'
// change count.
std::uint64_t fingerprint_of_roots(const internal::MutatorState& mutator) {
  std::uint64_t fingerprint = mutator.heap->roots.change_count();
  for (const internal::RootedNode* node = mutator.top_rooted; node != nullptr; node = node->below)
    fingerprint = (fingerprint + node->word + 1) * 0x9e37'79b9'7f4a'7c15;
  return fingerprint;
}

}  // namespace

void Mutator::idle() {
  MIDDEN_CHECK(state_.is_running(), "only a running mutator says that it is idle");
  internal::serve_requests(state_);
  internal::pass_other_safepoint(state_);
  if (state_.no_collection_depth != 0) return;

  internal::Allocator& allocator = state_.heap->allocator;
  const auto [kind, before] = allocator.plan_idle_cycle(fingerprint_of_roots(state_));
  if (!kind) return state_.heap->probes.hit(Probe::idle_declined);
  while (!internal::try_collect(state_, {*kind, Cause::idle})) {
  }
  allocator.after_idle_cycle(*kind, before, fingerprint_of_roots(state_));
}

}  // namespace midden::inline MIDDEN_FLAVOUR
