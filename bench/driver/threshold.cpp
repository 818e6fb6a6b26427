#include "bench/driver/threshold.h"

namespace midden::bench {

Verdict Threshold::judge(const Estimate& estimate, double allowance) const {
  using enum Verdict;
  const auto excess = [this](double value) { return is_upper() ? value - bound : bound - value; };
  const double best = excess(is_upper() ? estimate.low : estimate.high);
  const double worst = excess(is_upper() ? estimate.high : estimate.low);

  if (relation == Relation::below || relation == Relation::above) {
    if (best >= 0) return fail;
    return worst < 0 ? pass : vacuous;
  }
  if (best > 0) return fail;
  return excess(estimate.value) <= 0 && worst <= allowance ? pass : vacuous;
}

}  // namespace midden::bench
