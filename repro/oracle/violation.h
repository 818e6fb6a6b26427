#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "repro/scenario/promise.h"

namespace midden::repro {

// What the oracle throws when the collector has broken a promise.
struct Violation {
  Promise promise;
  std::string invariant;
  std::string circumstances;  // for the signature: no number, no address
  std::vector<std::string> evidence;
};

[[noreturn]] inline void violated(Promise promise, std::string_view invariant,
                                  std::string_view circumstances,
                                  std::vector<std::string> evidence) {
  throw Violation{promise, std::string(invariant), std::string(circumstances), std::move(evidence)};
}

}  // namespace midden::repro
