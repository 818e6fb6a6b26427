#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "midden/internal/flavour.h"

namespace midden::inline MIDDEN_FLAVOUR::platform {

enum class Symbols : std::uint8_t {
  looked_up,  // function names and lines, from addr2line
  raw,        // (MODULE+0xOFFSET), as a sanitiser prints them
};

enum class Frames : std::uint8_t {
  all,
  from_embedder,  // omits the collector's own innermost frames, if their names can be looked up
};

// The innermost frames of a thread's stack. After the first call of here(), nothing in this class
// allocates.
class CallStack {
 public:
  static CallStack here();
  // Returns the stack that a signal interrupted. Call this in the handler, with the handler's
  // return address as `trampoline`.
  static CallStack interrupted(const void* trampoline);
  // Returns a stack of one frame: the call that returns to `return_address`.
  static CallStack of_call(const void* return_address);

  // Prints a numbered line for each frame to stderr.
  void print(Symbols symbols, Frames frames) const;

 private:
  static constexpr std::size_t max_depth = 40;

  std::array<const char*, max_depth> instructions_{};
  std::size_t depth_ = 0;
};

}  // namespace midden::inline MIDDEN_FLAVOUR::platform
