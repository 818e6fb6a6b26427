#include "props/containers/exercise.h"

#include <unistd.h>

#include <string>

#include "props/containers/steps.h"

namespace midden::props::containers {
namespace {

ReferenceEncoding choose_encoding(Choices& choose) {
  constexpr Word nan_tag = 0xfffc'0000'0000'0000;
  return choose.one_of<ReferenceEncoding>(
      {{}, {1, 1}, {1, 0}, {nan_tag, nan_tag, 0x0000'ffff'ffff'fff8}});
}

Config choose_config(Choices& choose) {
  const auto block = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  Config config{.references = choose_encoding(choose), .block_bytes = block, .helpers = 0};
  config.heap_limit_bytes = choose.one_of<std::size_t>({6, 10, 16, 48}) * block;
  config.large_object_bytes = choose.one_of<std::size_t>({block, block / 2, 256});
  config.initial_nursery_bytes = choose.one_of<std::size_t>({1, 2, 8}) * block;
  config.min_nursery_bytes = config.max_nursery_bytes = config.initial_nursery_bytes;
  config.min_old_growth_bytes = 4 * block;
  config.tenuring_age = 1 + choose.up_to(2);
  config.promotion =
      choose.one_of({PromotionMode::copying, PromotionMode::adaptive, PromotionMode::traced});
  config.sample_bytes = 256;
  config.mark_stack_entries = 16;
  config.scan_chunk_elements = 16;
  config.read_environment = false;
  config.instruments = {.zeal = choose.one_of<std::uint64_t>({0, 0, 1, 2, 7, 40}),
                        .seed = choose.up_to(UINT8_MAX),
                        .verify = choose.up_to(3) == 0,
                        .supervised = true};
  return config;
}

struct StepFamily {
  std::string_view prefix;
  std::span<const Step> (*steps)();
};

}  // namespace

void fix_hash_secret() { internal::default_keyed_hash() = internal::KeyedHash::from_seed(0, 0); }

void exercise(std::span<const std::uint8_t> input, Subjects& subjects) {
  Choices choose(input);
  World world(choose_config(choose), subjects);
  std::string taken;
  try {
    while (choose.any_left() && world.cycles() < max_cycles) {
      const auto family = choose.one_of<StepFamily>({{"", heap_steps},
                                                     {"vector.", vector_steps},
                                                     {"strong.", strong_map_steps},
                                                     {"weak.", weak_map_steps}});
      const std::span<const Step> steps = family.steps();
      const Step& step = steps[choose.up_to(steps.size() - 1)];
      taken.append(" ").append(family.prefix).append(step.name);
      step.take(world, choose);
      world.check_against_model();
    }
  } catch (const Mismatch& mismatch) {
    throw Mismatch(std::string("broken rule: ") + mismatch.what() + "\n  after" + taken);
  }
}

}  // namespace midden::props::containers
