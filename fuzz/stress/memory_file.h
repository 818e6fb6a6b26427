#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "support/descriptor.h"

namespace midden::stress {

// A file that other processes can open by name, and that goes with this one, however that ends.
class MemoryFile {
 public:
  // Throws std::system_error.
  MemoryFile();

  std::string path() const;
  // Gives the start of what it holds, and empties it. What is appended meanwhile may be lost.
  std::string take(std::size_t max_bytes = SIZE_MAX) const;

 private:
  Descriptor file_;
};

}  // namespace midden::stress
