#include "fuzz/generator/full_size.h"

#include <algorithm>

#include "fuzz/generator/generate.h"
#include "midden/config.h"
#include "repro/scenario/limits.h"
#include "repro/scenario/settings.h"

namespace midden::fuzz {
namespace {

using repro::Op;
using repro::Root;
using repro::Scenario;
using repro::Shape;
using repro::Steps;

// A heap with the default limit would exceed the fuzz budget by itself. So the ordinary steps are
// generated under this smaller limit, and the default is restored afterwards.
constexpr std::uint64_t drafting_limit_bytes = 16 * mib;

// The estimated work that the extra allocation may add to most scenarios. It is small, because the
// shadow heap reads all live data after every cycle.
constexpr repro::Seconds usual_load{2};
constexpr std::uint32_t full_allowance_odds = 6;

// Returns a step that allocates about `bytes` in total. Callers use big objects, because each
// object costs the runner far more time than it costs the collector.
Steps bulk_of(Op op, Root to, std::uint64_t bytes, std::uint32_t length) {
  const Shape shape = op == Op::garbage ? Shape::bytes : Shape::array;
  const auto count = static_cast<std::uint32_t>(bytes / repro::heap_bytes_of(shape, length));
  return {{.op = op, .to = to, .shape = shape, .length = length, .count = count}};
}

Steps nursery_of_garbage(const repro::HeapSettings& heap, Random& random) {
  return bulk_of(Op::garbage, {}, heap.initial_nursery_bytes + random.skewed(8 * mib),
                 random.between(500, 8000));
}

// Builds an array long enough to be scanned in chunks, or to overflow the mark stack. After a
// collection, it clears most of the array's slots.
Steps wide_array(const repro::HeapSettings& heap, Root root, Random& random) {
  const std::uint32_t length =
      random.near(random.one_in(4) ? heap.mark_stack_entries + 2
                                   : heap.scan_chunk_elements * random.skewed(31));
  return {{.op = Op::alloc, .to = root, .shape = Shape::array, .length = length},
          {.op = Op::fill, .to = root, .shape = Shape::pair, .count = length},
          {.op = random.pick({Op::minor, Op::major})},
          {.op = Op::thin, .to = root, .count = random.skewed(63)}};
}

Steps draw_load(const repro::HeapSettings& heap, Random& random) {
  const Root root{random.pick({repro::RootKind::rooted, repro::RootKind::global}),
                  static_cast<std::uint8_t>(random.below(repro::roots_per_kind))};
  switch (random.below(8)) {
    case 0:  // enough survivors to make a major due
      return bulk_of(Op::list, root, heap.min_old_growth_bytes + heap.initial_nursery_bytes,
                     random.between(1000, 20'000));
    case 1:
    case 2: return bulk_of(Op::list, root, random.between(1, 20) * mib, random.between(60, 2100));
    case 3: return {{.op = Op::tree, .to = root, .count = 1000 * random.skewed(40)}};
    case 4:
    case 5: return wide_array(heap, root, random);
    default: return nursery_of_garbage(heap, random);
  }
}

void insert_if_affordable(Scenario& scenario, const Steps& load, repro::Cost allowance,
                          Random& random) {
  Scenario heavier = scenario;
  Steps& steps = heavier.threads[random.below(heavier.threads.size())];
  steps.insert(steps.begin() + random.below(steps.size() + 1), load.begin(), load.end());
  if (!repro::exceeded_limit(heavier, allowance)) scenario = std::move(heavier);
}

}  // namespace

Scenario generate_full_size(Target target, Random& random) {
  repro::HeapSettings heap = repro::library_settings();
  heap.encoding = static_cast<repro::Encoding>(random.below(repro::encoding_names.size()));
  repro::HeapSettings draft = heap;
  draft.heap_limit_bytes = drafting_limit_bytes;

  Scenario scenario;
  do {
    scenario = generate(target, draft, random);
    scenario.heap = heap;
  } while (repro::exceeded_limit(scenario));

  insert_if_affordable(scenario, nursery_of_garbage(heap, random), repro::max_cost, random);
  repro::Cost allowance{repro::max_cost.work, repro::max_cost.memory_bytes};
  if (!random.one_in(full_allowance_odds)) {
    allowance.work = std::min(allowance.work, repro::estimate_cost(scenario).work + usual_load);
  }
  for (std::uint32_t left = random.between(1, 3); left > 0; --left) {
    insert_if_affordable(scenario, draw_load(heap, random), allowance, random);
  }
  return scenario;
}

}  // namespace midden::fuzz
