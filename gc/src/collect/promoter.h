// Chooses what a cycle does with the young generation, and keeps the ledger of it.
//
// A minor that the pacer starts, on a nursery with enough small objects to tell:
//   - copies, if survival was low last time, or the old generation's holes could take it all;
//   - otherwise marks a sample. If that is dense, all is promoted untraced, within its budget;
//   - otherwise marks everything. If that is dense, it is promoted where it stands, within the
//     budget for known garbage. The first cycle does not go this far after a sparse sample;
//   - otherwise copies after all.
// A major that the pacer starts marks young objects where they stand if survival was high.

#pragma once

#include <cstddef>
#include <optional>

#include "collect/phase_clock.h"
#include "collect/survival_sample.h"
#include "heap/id_table.h"
#include "policy/pacer.h"
#include "policy/promotion_ledger.h"

namespace midden::inline MIDDEN_FLAVOUR::internal {

// Requires that nothing is condemned until it has chosen.
class Promoter {
 public:
  Promoter(const TraceParts& parts, const Pacer& pacer, PromotionLedger& ledger,
           const CycleRequest& request, PhaseClock& clock, CycleLog& log);

  // Charges the budget for what it chooses.
  Promotion choose();
  // The marks that a minor's choice of Promotion::traced rests on.
  SurvivalSample& sample();
  // Relabels the whole young generation, and visits none of it.
  void promote_untraced(IdTable& ids);
  void after_cycle();

 private:
  Promotion choose_for_minor();
  Promotion choose_for_major() const;
  Promotion follow_plan();
  Promotion choose_by_measuring();
  Promotion copy_because(Probe reason);
  const SurvivalSample& take_sample(std::size_t limit_bytes);
  bool sample_is_dense(const SurvivalSample& taken) const;
  Promotion untraced_if_affordable();
  Promotion traced_if_affordable();
  bool could_be_moved_afterwards() const;

  const TraceParts& parts_;
  const Pacer& pacer_;
  PromotionLedger& ledger_;
  const CycleRequest& request_;
  PhaseClock& clock_;
  CycleLog& log_;
  const bool is_first_;  // to learn how this heap's young objects fare
  std::size_t small_bytes_ = 0;
  std::size_t block_bytes_ = 0;  // of all young blocks
  bool is_telling_ = false;
  std::optional<SurvivalSample> sample_;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::internal
