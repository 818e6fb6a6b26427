#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "midden/internal/flavour.h"

namespace midden::inline MIDDEN_FLAVOUR::platform {

enum class Symbols : std::uint8_t {
  looked_up,  // by running addr2line
  raw,        // (MODULE+0xOFFSET), as a sanitiser prints them
};

enum class Frames : std::uint8_t {
  all,
  from_embedder,  // leaves out the collector's own at the top, where it can name them
};

// The innermost calls of a thread. Nothing here allocates, once here() has been called.
class CallStack {
 public:
  static CallStack here();
  // In a signal handler that will return to `trampoline`: the stack that the signal interrupted.
  static CallStack interrupted(const void* trampoline);
  // Of that one call alone.
  static CallStack of_call(const void* return_address);

  // On stderr, a numbered line for each call.
  void print(Symbols symbols, Frames frames) const;

 private:
  static constexpr std::size_t max_depth = 40;

  std::array<const char*, max_depth> instructions_{};
  std::size_t depth_ = 0;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::platform
