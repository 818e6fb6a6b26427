#include "props/containers/exercise.h"

#include <unistd.h>

#include "props/containers/steps.h"

namespace midden::props::containers {
namespace {

Config choose_config(Choices& choose) {
  constexpr Word nan_tag = 0xfffc'0000'0000'0000;
  const auto encoding = choose.one_of<ReferenceEncoding>(
      {{}, {1, 1}, {1, 0}, {nan_tag, nan_tag, 0x0000'ffff'ffff'fff8}});
  const auto block = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  Config config{.references = encoding, .block_bytes = block, .helpers = 0};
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
  Step (*choose_step)(Choices& choose);
};

}  // namespace

void fix_hash_secret() { internal::default_keyed_hash() = internal::KeyedHash::from_seed(0, 0); }

std::optional<std::string> exercise(std::span<const std::uint8_t> input, Subjects& subjects) {
  Choices choose(input);
  HeapUnderTest sut(choose_config(choose), subjects);
  std::string taken;
  try {
    while (choose.any_left() && !sut.has_run_enough()) {
      const auto family = choose.one_of<StepFamily>({{"", choose_heap_step},
                                                     {"vector.", choose_vector_step},
                                                     {"strong.", choose_strong_map_step},
                                                     {"weak.", choose_weak_map_step}});
      const Step step = family.choose_step(choose);
      taken.append(" ").append(family.prefix).append(step.name);
      step.take(sut, choose);
      sut.check_against_model();
    }
  } catch (const Mismatch& mismatch) {
    return std::string("broken rule: ") + mismatch.what() + "\n  after" + taken;
  }
  return std::nullopt;
}

}  // namespace midden::props::containers
