#pragma once

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>

#include "support/descriptor.h"
#include "support/environment_error.h"

namespace midden::stress {

// A file that other processes can open by name, and that disappears however this process ends.
class MemoryFile {
 public:
  MemoryFile() {
    if (!file_.is_open()) throw_errno("cannot make a file in memory");
  }

  std::string path() const { return fmt::format("/proc/{}/fd/{}", getpid(), file_.number()); }

  // Returns the start of the contents, and empties the file. Text appended meanwhile may be lost.
  std::string take(std::size_t max_bytes = SIZE_MAX) const {
    std::string text(std::min<std::size_t>(std::filesystem::file_size(path()), max_bytes), '\0');
    std::ifstream(path()).read(text.data(), std::ssize(text));
    std::filesystem::resize_file(path(), 0);
    return text;
  }

 private:
  Descriptor file_{memfd_create("midden-stress", MFD_CLOEXEC)};
};

}  // namespace midden::stress
