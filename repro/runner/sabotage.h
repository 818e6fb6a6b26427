// Mistakes that the runner can make on purpose, as a careless embedder might. A campaign plants one
// as a canary, to prove that it would notice a real bug. The collector itself is not changed.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace midden::repro {

// Set this environment variable to a sabotage's name to turn that sabotage on.
inline constexpr const char* sabotage_variable = "MIDDEN_SABOTAGE";

enum class Sabotage : std::uint8_t {
  none,
  skipped_barrier,    // `store` writes its slot with no barrier
  stale_read,         // `minor` reads r0's object where it was before the cycle
  unseen_stale_read,  // the same read, hidden from ASan, so only page protection sees it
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
