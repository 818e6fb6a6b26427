// The programs that a campaign runs, and the source that they were built from.

#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "fuzz/folder/summary.h"

namespace midden::fuzz {

// A folder with a bin/ and a libexec/midden/: a build tree, an installation, or a campaign's copy.
class Build {
 public:
  explicit Build(std::filesystem::path root) : root_(std::move(root)) {}
  // The build that the running tool belongs to.
  static Build current() { return Build(installation_root()); }

  std::filesystem::path libexec() const { return root_ / "libexec" / "midden"; }
  std::filesystem::path tool() const { return root_ / "bin" / "midden-fuzz"; }
  std::filesystem::path worker(Lane lane) const;
  std::filesystem::path coverage_program() const { return libexec() / "fuzz-coverage"; }

  // False if only the quick lanes are built, or if the other lanes were built from different
  // source.
  bool has_all_lanes() const;
  // Throws std::runtime_error if one of these lanes is missing or stale.
  void require(std::span<const Lane> lanes) const;

  // What the user should do if these programs are missing or broken.
  std::string remedy() const;

  // Replaces `root` by a copy of the programs that these lanes need, so that a rebuild cannot
  // change them under a running campaign.
  Build copy_to(const std::filesystem::path& root, std::span<const Lane> lanes) const;

  // Returns what this build was made from, and saves any uncommitted change in the folder.
  Source record_source(const Folder& folder) const;

 private:
  // fuzz/record_source.sh writes the first of these when the quick lanes are built, and the second
  // when all lanes are.
  std::filesystem::path source_record() const { return libexec() / "source.patch"; }
  std::filesystem::path all_lanes_record() const { return libexec() / "all-lanes-source.patch"; }

  std::filesystem::path root_;
};

}  // namespace midden::fuzz
