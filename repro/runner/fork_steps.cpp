// The `fork` step on real threads, and what its child does.
//
// The child's copy of the shadow heap goes on judging each heap whose other mutators were at rest.
// One that was running may have left its events half recorded. That heap is judged only by whether
// its cycles preserve the graph that the forking thread can reach.

#include "repro/runner/actor.h"
#include "repro/runner/graph_digest.h"

namespace midden::repro {
namespace {

// The child's other probes would let it meet a `require` line in the scenario's stead.
constexpr auto probes_of_child = std::to_array(
    {Probe::mutator_lost_to_fork, Probe::fork_left_mutator_running, Probe::helpers_lost_to_fork});

}  // namespace

void Actor::fork() {
  if (!executor_.fork([this] { return go_on_in_child(); })) return;

  // In native code, so that the other threads can collect and fork meanwhile.
  const bool was_running = own_roots_ != nullptr && !own_roots_->in_native();
  if (was_running) own_roots_->enter_native();
  Outcome child = executor_.await_child();
  if (child.finding) run_.fail(std::move(*child.finding));
  if (was_running) own_roots_->leave_native();

  run_.count(&Exercise::forks);
  run_.count(&Exercise::cycles_in_children, child.exercise.cycles_in_children);
  ProbeCounts probes;
  for (const Probe probe : probes_of_child) probes[probe] = child.probes[probe];
  run_.add_probes(probes);
}

Outcome Actor::go_on_in_child() {
  Outcome outcome;
  const ProbeCounts inherited = run_.go_on_in_child(step_.thread);
  // TSan ends a child that starts a thread, as any cycle with helpers might.
  if (executor_.child_may_start_threads() || run_.scenario().heap.helpers == 0) {
    const std::uint32_t own_place = place_;
    for (std::uint32_t i = 0; i != max_heaps; ++i) {
      place_ = (own_place + i) % max_heaps;
      if (i != 0 && !run_.has_world(place_)) continue;
      outcome.exercise.cycles_in_children += use_heap_in_child();
    }
  }
  outcome.probes = run_.probes();
  for (const Probe probe : probes_of_child) outcome.probes[probe] -= inherited[probe];
  return outcome;
}

std::uint64_t Actor::use_heap_in_child() {
  if (!ensure_running()) return 0;
  while (own_roots_->in_scope()) own_roots_->close_scope();
  const HeapUnderTest& tested = *tested_;
  const std::uint64_t cycles_before = tested.cycles();
  {
    const std::optional<std::uint64_t> inherited = digest_unless_watched(named_roots());
    // It ages with each cycle, so that the later stores need their barriers.
    const Temporary holder(*own_roots_, allocate(Shape::record, 0));
    std::size_t slot = 0;
    for (const Collection kind : {Collection::minor, Collection::minor, Collection::major}) {
      const Word young = allocate(Shape::pair, 0);
      store(holder.get(), slot++, young);
      expect_digest(named_roots(), inherited);
      const std::optional<std::uint64_t> made = digest_unless_watched({holder.get()});
      collect(kind);
      expect_digest({holder.get()}, made);
    }
    expect_digest(named_roots(), inherited);
  }
  const std::uint64_t cycles = tested.cycles() - cycles_before;
  detach();
  run_.destroy_heap_in_child(place_);
  return cycles;
}

std::vector<Word> Actor::named_roots() const {
  std::vector<Word> roots;
  for (std::size_t kind = 0; kind != root_kind_names.size(); ++kind) {
    for (std::uint8_t index = 0; index != roots_per_kind; ++index)
      roots.push_back(get({static_cast<RootKind>(kind), index}));
  }
  return roots;
}

std::optional<std::uint64_t> Actor::digest_unless_watched(const std::vector<Word>& roots) const {
  return tested_->is_watched() ? std::nullopt : std::optional(digest_of_graph(roots, codec_));
}

void Actor::expect_digest(const std::vector<Word>& roots, std::optional<std::uint64_t> digest) {
  if (digest_unless_watched(roots) == digest) return;
  run_.report(Promise::integrity, "changed-graph", "what the thread's roots reach has changed");
}

}  // namespace midden::repro
