// A campaign's folder, which every later release must be able to open:
//
//   campaign.json          the format's name and version
//   runs/START-SEED.json   what one invocation exercised and found, kept up to date as it goes
//   corpus/TARGET/HASH     scenarios that reached new coverage
//   findings/NAME/         finding.json, original.scn, minimized.scn, log.txt
//   work/                  scratch, outside the format; removed when the campaign ends
//
// Names follow from contents, and no file holds the folder's own path. So a folder can be moved,
// and two can be joined by copying one into the other.

#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "fuzz/generator/target.h"

namespace midden::fuzz {

inline constexpr std::uint32_t folder_format_version = 1;

// Where the files of one finding go.
struct FindingFolder {
  std::filesystem::path path;

  std::filesystem::path record() const { return path / "finding.json"; }
  std::filesystem::path original() const { return path / "original.scn"; }
  std::filesystem::path minimized() const { return path / "minimized.scn"; }
  std::filesystem::path log() const { return path / "log.txt"; }
};

// Any function here throws std::runtime_error if the file system refuses.
class Folder {
 public:
  // Requires that `path` is absent or empty. By default, a new folder under campaigns/.
  Folder(const std::optional<std::filesystem::path>& path, std::uint32_t seed);
  ~Folder();

  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  // In UTC, as 2030-01-31T22:15:00Z.
  const std::string& started() const { return started_; }
  std::filesystem::path run_record() const { return path_ / "runs" / (run_name_ + ".json"); }
  std::filesystem::path work() const { return path_ / "work"; }

  // These two create what they name.
  std::filesystem::path corpus(Target target) const;
  FindingFolder finding(std::string_view invariant, std::string_view signature) const;

 private:
  std::filesystem::path path_;
  std::string started_;
  std::string run_name_;
};

// A reader, even after a kill, sees the old contents or the new and never a mixture.
void write_atomically(const std::filesystem::path& path, std::string_view contents);

std::optional<std::string> read_if_present(const std::filesystem::path& path);

}  // namespace midden::fuzz
