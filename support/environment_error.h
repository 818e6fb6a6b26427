#pragma once

#include <stdexcept>
#include <string>

namespace midden::inline support {

// The machine kept a run from its verdict, so the run says nothing about the collector. A tool that
// cannot get round this exits with status 2.
class EnvironmentError : public std::runtime_error {
 public:
  EnvironmentError(const std::string& message, int tries)
      : std::runtime_error(message), tries_(tries) {}

  // Trouble of this kind that comes this often in a row is there to stay.
  int tries() const { return tries_; }

 private:
  int tries_;
};

// Calls `attempt` until it throws no EnvironmentError. That of the last try is passed on.
template <class Attempt>
auto retry_on_trouble(const Attempt& attempt) {
  for (int tries = 1;; ++tries) {
    try {
      return attempt();
    } catch (const EnvironmentError& error) {
      if (tries >= error.tries()) throw;
    }
  }
}

}  // namespace midden::inline support
