// The fake runner stands in for a collector with bugs. Once a `minor` step has run,
// `oversize N` brings about mishap N.

#pragma once

#include <cstdint>

namespace midden::repro::fake {

enum class Mishap : std::uint32_t {
  none,
  use_after_free,
  overflow,
  wild_write,
  failed_check,
  leak,
  race,
  hang,
  early_exit,
  // These three do not die.
  lost_object,
  lost_object_by_race,
  lost_object_under_fault,  // only if the second scratch request fails onward
  changing_digest,
};

// Its source lies under a gc/src/ folder, so that its frames pass for the collector's.
void bring_about(Mishap mishap, std::uint32_t size);

}  // namespace midden::repro::fake
