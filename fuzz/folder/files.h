// Files, as a campaign needs them. Each function throws std::runtime_error, naming the path, if the
// file system refuses.

#pragma once

#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace midden::fuzz {

// A record that was edited or cut short, so that it cannot be understood.
class DamagedFile : public std::runtime_error {
 public:
  DamagedFile(const std::filesystem::path& file, std::string_view cause);
};

// A reader, even after a kill or a power cut, sees the old contents or the new and never a mixture.
// Replaces nothing but a plain file.
void write_atomically(const std::filesystem::path& path, std::string_view contents);

// Null unless the path names a plain file.
std::optional<std::string> read_if_present(const std::filesystem::path& path);

// Sorted, and without drafts, symbolic links, or what desktops and editors leave behind. Empty if
// there is no such folder.
std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder);

std::filesystem::path created(std::filesystem::path folder);

// A new folder that goes, with all that is in it, when this does.
class TemporaryFolder {
 public:
  // Among the system's temporary files.
  TemporaryFolder();
  explicit TemporaryFolder(std::filesystem::path path);
  ~TemporaryFolder();

  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace midden::fuzz
