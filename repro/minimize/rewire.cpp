#include "repro/minimize/rewire.h"

#include <random>
#include <vector>

#include "repro/scenario/operands.h"

namespace midden::repro {
namespace {

struct Mention {
  Step* step;
  Field field;
  std::uint32_t root;
};

std::vector<Mention> mentions_of_roots(Steps& steps) {
  std::vector<Mention> mentions;
  for (Step& step : steps) {
    for (const Operand& operand : info_of(step.op).operands) {
      if (!is_root(operand.field)) continue;
      mentions.push_back({&step, operand.field, value_of(step, operand.field)});
    }
  }
  return mentions;
}

}  // namespace

Scenario rewired(Scenario scenario, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  for (Steps& steps : scenario.threads) {
    const std::vector<Mention> mentions = mentions_of_roots(steps);
    for (const Mention& mention : mentions) {
      if (mention.step->op == Op::alloc) continue;
      set_value(*mention.step, mention.field, mentions[random() % mentions.size()].root);
    }
  }
  return scenario;
}

}  // namespace midden::repro
