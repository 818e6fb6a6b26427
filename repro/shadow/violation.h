#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace midden::repro {

// What the shadow heap throws when the collector has broken a promise.
struct Violation {
  std::string invariant;
  std::string circumstances;  // for the signature: no number, no address
  std::vector<std::string> evidence;
};

[[noreturn]] inline void violated(std::string_view invariant, std::string circumstances,
                                  std::vector<std::string> evidence) {
  throw Violation{std::string(invariant), std::move(circumstances), std::move(evidence)};
}

}  // namespace midden::repro
