// What the pacer, the program or an instrument asks of a cycle.

#pragma once

#include <cstdint>

#include "midden/stats.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// What a cycle does with young survivors. The last three are for a minor, which copies after all if
// a budget or the room forbids them.
enum class PromotionPlan : std::uint8_t {
  by_policy,
  copy,
  measure,  // sample the survivors and choose, however small the nursery is
  traced,
  untraced,
};

struct CycleRequest {
  Collection kind;
  Cause cause;

  // Instruments set the rest.
  std::uint64_t zeal_point = 0;
  PromotionPlan promotion = PromotionPlan::by_policy;
  bool moves_everything = false;   // if it compacts, whatever that gains
  bool finishes_in_pause = false;  // it leaves the mutators no sweep, and no memory to manage
  // It counts the objects that only the remembered set keeps alive, which reads some slots twice.
  bool counts_remembered = false;
};

// A cycle that the pacer starts may leave work for later. One that is asked for, or that must make
// room, frees and moves all that it can.
inline bool is_paced(Cause cause) {
  return cause == Cause::nursery_full || cause == Cause::old_growth ||
         cause == Cause::external_bytes || cause == Cause::turnover;
}

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
