// The programs that a campaign runs, and the source that they were built from.

#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <utility>

#include "fuzz/folder/summary.h"

namespace midden::fuzz {

// A folder with a bin/ and a libexec/midden/: a build tree, an installation, or a campaign's copy.
class Build {
 public:
  explicit Build(std::filesystem::path root) : root_(std::move(root)) {}
  // The one that the running tool belongs to.
  static Build current();

  std::filesystem::path libexec() const { return root_ / "libexec" / "midden"; }
  std::filesystem::path tool() const { return root_ / "bin" / "midden-fuzz"; }
  std::filesystem::path worker(Lane lane) const;
  std::filesystem::path coverage_program() const { return libexec() / "fuzz-coverage"; }

  // False if only the quick lanes were built, or if they were built again since the others were.
  bool has_all_lanes() const;
  // Throws std::runtime_error, with the remedy, unless it has these lanes.
  void require(std::span<const Lane> lanes) const;

  // What to tell a user whose trouble is with these programs.
  std::string remedy() const;

  // Replaces `root` by a copy of what these lanes need, which no rebuild can touch.
  Build copy_to(const std::filesystem::path& root, std::span<const Lane> lanes) const;

  // Stores any uncommitted change in the folder.
  Source record_source(const Folder& folder) const;

 private:
  // fuzz/record_source.sh writes these two, whenever the quick lanes or all of them are built.
  std::filesystem::path source_record() const { return libexec() / "source.patch"; }
  std::filesystem::path all_lanes_record() const { return libexec() / "all-lanes-source.patch"; }

  std::filesystem::path root_;
};

}  // namespace midden::fuzz
