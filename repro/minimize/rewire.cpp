#include "repro/minimize/rewire.h"

#include <random>
#include <vector>

#include "repro/minimize/root_operands.h"

namespace midden::repro {

Scenario rewired(Scenario scenario, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  for (Steps& steps : scenario.threads) {
    const std::vector<Root> named = roots_named_by(steps);
    for (Step& step : steps) {
      if (step.op == Op::alloc) continue;
      rename_roots({&step, 1}, [&](Root /*old*/) { return named[random() % named.size()]; });
    }
  }
  return scenario;
}

}  // namespace midden::repro
