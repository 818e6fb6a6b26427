// Allocation's slow path: take a block, collect if one is due, and at the heap limit collect, then
// compact, then fail.

#include <cstring>
#include <optional>

#include "collect/collector.h"
#include "heap_state.h"
#include "mutator/safepoint.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {
namespace {

bool can_ever_fit(const HeapState& heap, const Type& type, std::size_t length) {
  const std::size_t capacity = heap.spaces.pool.capacity_bytes();
  // The first test keeps the second from overflowing.
  return (length == 0 || length <= capacity / type.element_bytes) &&
         object_bytes(type, length) <= capacity;
}

class SlowAllocation {
 public:
  SlowAllocation(MutatorState& mutator, const AllocationRequest& request)
      : mutator_(mutator), heap_(*mutator.heap), request_(request) {}

  std::optional<Claim> run() {
    if (heap_.zeal && claim_as_fast_path_would()) return claim_;
    if (mutator_.no_collection_depth != 0) {
      claim_without_collecting();
    } else {
      claim_at_pace();
      if (!claim_) claim_at_limit();
    }
    return claim_;
  }

 private:
  void try_claim() { claim_ = heap_.allocator.claim(mutator_, request_); }

  // The claim is made before the world resumes, or other threads could take all that was freed. A
  // cycle that left its sweep had room to spare, and the claim might bring the sweep into the
  // pause.
  std::optional<CycleStats> try_collect_and_claim(CycleRequest cycle) {
    bool claims_later = false;
    const std::optional<CycleStats> stats = try_collect(mutator_, cycle, [this, &claims_later] {
      claims_later = heap_.allocator.chores().is_sweep_left();
      if (!claims_later) try_claim();
    });
    if (claims_later) try_claim();
    return stats;
  }

  // From the rest of the mutator's block, which zeal hides.
  bool claim_as_fast_path_would() {
    const Config& config = heap_.config;
    BumpRegion& buffer = mutator_.buffer;
    if (request_.bytes > config.large_object_bytes || request_.type.mobility != Mobility::movable ||
        mutator_.buffer_start == 0 ||
        buffer.cursor + request_.bytes > mutator_.buffer_start + config.block_bytes) {
      return false;
    }
    buffer.limit += request_.bytes;
    claim_ = Claim{buffer.take(request_.bytes), request_.bytes};
    return true;
  }

  void claim_without_collecting() {
    if (heap_.allocator.due_cycle()) heap_.probes.hit(Probe::nursery_overrun);
    try_claim();
  }

  void claim_at_pace() {
    while (const std::optional<CycleRequest> due = heap_.allocator.due_cycle()) {
      if (try_collect_and_claim(*due)) return;
    }
    try_claim();
  }

  // Compaction goes on for as long as it gains blocks, since each round has more room than the
  // last.
  void claim_at_limit() {
    heap_.probes.hit(Probe::limit_reached);
    Collection kind = Collection::major;
    while (!claim_) {
      const std::optional<CycleStats> cycle = try_collect_and_claim({kind, Cause::heap_limit});
      if (!cycle) {
        try_claim();
        continue;
      }
      const bool exhausted =
          kind == Collection::compacting ? cycle->blocks_evacuated == 0 : !heap_.config.compaction;
      if (exhausted) break;
      kind = Collection::compacting;
    }
    if (claim_) heap_.probes.hit(Probe::limit_relieved);
  }

  MutatorState& mutator_;
  HeapState& heap_;
  AllocationRequest request_;
  std::optional<Claim> claim_;
};

}  // namespace

void* allocate_slow(MutatorState& mutator, const Type& type, std::size_t length) {
  MIDDEN_CHECK(mutator.is_running(), "nothing allocates in native code or inside a pause");
  MIDDEN_CHECK(type.defect() == nullptr, type.defect());
  HeapState& heap = *mutator.heap;
  if (!can_ever_fit(heap, type, length)) {
    heap.probes.hit(Probe::size_refused);
    return nullptr;
  }
  const std::size_t bytes = object_bytes(type, length);
  pass_allocation_safepoint(mutator, bytes);

  const std::optional<Claim> claim = SlowAllocation(mutator, {type, bytes}).run();
  if (!claim) {
    heap.probes.hit(Probe::out_of_memory);
    return nullptr;
  }
  std::memset(reinterpret_cast<void*>(claim->start), 0, claim->stale_bytes);
  return stamp_object(claim->start, type, length);
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
