// The two shapes that a check on one of the collector's figures takes.

#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "repro/oracle/violation.h"

namespace midden::repro {

inline void require_equal(std::string_view term, std::uint64_t claimed, std::uint64_t counted) {
  if (claimed == counted) return;
  violated(Promise::accounts, "wrong-account", term,
           {fmt::format("the collector says {} is {}, and the shadow heap counts {}", term, claimed,
                        counted)});
}

inline void require_at_most(Promise promise, std::string_view invariant, std::string_view term,
                            std::uint64_t actual, std::uint64_t bound) {
  if (actual <= bound) return;
  violated(promise, invariant, term,
           {fmt::format("{} is {}, and should be at most {}", term, actual, bound)});
}

}  // namespace midden::repro
