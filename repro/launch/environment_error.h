#pragma once

#include <stdexcept>

namespace midden::repro {

// The machine kept a run from its verdict, so the run says nothing about the collector. A tool that
// cannot get round this exits with status 2.
class EnvironmentError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A signal from outside seldom comes again. Trouble that lasts this many tries is there to stay.
inline constexpr int tries_despite_trouble = 5;

// Calls `attempt` until it throws no EnvironmentError. That of the last try is passed on.
template <class Attempt>
auto retry_on_trouble(const Attempt& attempt) {
  for (int tries = 1;; ++tries) {
    try {
      return attempt();
    } catch (const EnvironmentError&) {
      if (tries == tries_despite_trouble) throw;
    }
  }
}

}  // namespace midden::repro
