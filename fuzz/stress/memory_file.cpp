#include "fuzz/stress/memory_file.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <system_error>

namespace midden::stress {

MemoryFile::MemoryFile() : file_(memfd_create("midden-stress", MFD_CLOEXEC)) {
  if (!file_.is_open()) {
    throw std::system_error(errno, std::generic_category(), "cannot make a file in memory");
  }
}

std::string MemoryFile::path() const {
  return fmt::format("/proc/{}/fd/{}", getpid(), file_.number());
}

std::string MemoryFile::take(std::size_t max_bytes) const {
  std::string contents(std::min<std::size_t>(std::filesystem::file_size(path()), max_bytes), '\0');
  std::ifstream(path()).read(contents.data(), std::ssize(contents));
  std::filesystem::resize_file(path(), 0);
  return contents;
}

}  // namespace midden::stress
