// Mistakes that the runner makes on purpose, as an embedder might, so that a campaign can prove
// that it would notice one. The collector is the same as ever.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace midden::repro {

// Its value is a sabotage's name.
inline constexpr const char* sabotage_variable = "MIDDEN_SABOTAGE";

enum class Sabotage : std::uint8_t {
  none,
  skipped_barrier,    // `store` writes its slot with no barrier
  stale_read,         // `minor` reads r0's object where it was before the cycle
  unseen_stale_read,  // the same, out of ASan's sight, so that only page protection can tell
  race,               // `yield` writes a variable that all threads share
  unpinned_loan,      // `await` lends r0's object to native code with no pin
  hidden_root,        // `drop` keeps the object in a root that the oracle is not shown
};
inline constexpr auto sabotage_names =
    std::to_array<std::string_view>({"none", "skipped-barrier", "stale-read", "unseen-stale-read",
                                     "race", "unpinned-loan", "hidden-root"});

constexpr std::string_view name_of(Sabotage sabotage) {
  return sabotage_names[static_cast<std::size_t>(sabotage)];
}

}  // namespace midden::repro
