// The published layout of internal/mutator_state.h. Every offset is taken from that struct, and a
// field that changes its type stops this file from compiling.

#include <string>

#include "bridge.h"
#include "errors.h"

namespace midden::inline MIDDEN_FLAVOUR::c_api {
namespace {

using internal::Address;
using internal::Generation;
using internal::MutatorState;

template <class Published, class Actual>
constexpr std::uint32_t published_offset(std::size_t offset) {
  static_assert(std::is_same_v<Published, Actual>, "midden.h says what this field holds");
  return static_cast<std::uint32_t>(offset);
}

#define MIDDEN_OFFSET(Published, field)                                      \
  published_offset<Published, decltype(std::declval<MutatorState>().field)>( \
      offsetof(MutatorState, field))

// MutatorState has a base class, and so no standard layout. GCC and clang know its offsets anyway.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Winvalid-offsetof"
constexpr midden_fast_paths published_paths{
    .struct_bytes = sizeof(midden_fast_paths),
    .version = MIDDEN_FAST_PATHS_VERSION,
    .max_length = INT32_MAX,
    .always_small_bytes = Config::min_large_object_bytes,
    .young_generation = static_cast<std::uint32_t>(Generation::young),
    .cursor_offset = MIDDEN_OFFSET(Address, buffer.cursor),
    .limit_offset = MIDDEN_OFFSET(Address, buffer.limit),
    .poll_offset = MIDDEN_OFFSET(platform::Atomic<std::uint32_t>, status),
    .top_root_offset = MIDDEN_OFFSET(internal::RootedNode*, top_rooted),
    .max_object_bytes_offset = MIDDEN_OFFSET(std::size_t, large_object_bytes),
    .heap_base_offset = MIDDEN_OFFSET(Address, geometry.base),
    .heap_bytes_offset = MIDDEN_OFFSET(std::size_t, geometry.reserved_bytes),
    .block_shift_offset = MIDDEN_OFFSET(std::size_t, geometry.block_shift),
    .tag_mask_offset = MIDDEN_OFFSET(Word, geometry.encoding.tag_mask),
    .tag_offset = MIDDEN_OFFSET(Word, geometry.encoding.tag),
    .address_mask_offset = MIDDEN_OFFSET(Word, geometry.encoding.address_mask),
    .generations_offset = MIDDEN_OFFSET(const Generation*, geometry.generations),
    .remembered_slots_offset = MIDDEN_OFFSET(const platform::Atomic<Word>*, remembered_slots),
};
#pragma GCC diagnostic pop
#undef MIDDEN_OFFSET

// What the steps in midden.h take for granted.
static_assert(offsetof(midden_fast_paths, remembered_slots_offset) == 72, "new fields go last");
static_assert(sizeof(Generation) == 1 && sizeof(platform::Atomic<std::uint32_t>) == 4 &&
              sizeof(platform::Atomic<Word>) == 8);
static_assert(header_bytes == 8 && object_bytes({.fixed_bytes = 9, .element_bytes = 3}, 3) == 32);
static_assert(published_paths.max_length <= SIZE_MAX / 2 / UINT32_MAX,
              "no size of an inlined allocation wraps");

}  // namespace
}  // namespace midden::inline MIDDEN_FLAVOUR::c_api

using namespace midden::c_api;

const midden_fast_paths* midden_get_fast_paths(uint32_t version, midden_error* error) noexcept {
  return catching(error, "an error's message", [&] {
    if (version != published_paths.version) {
      throw Unsupported("this library's fast paths are of version " +
                        std::to_string(published_paths.version) + ", not " +
                        std::to_string(version));
    }
    if (midden::platform::poisons) {
      throw Unsupported("the checked flavour has no fast paths, as it must unpoison each object");
    }
    return &published_paths;
  });
}

void midden_remember_slot(midden_mutator* mutator, const midden_word* slot) noexcept {
  midden::internal::remember_slot(state_behind(mutator), *slot);
}
