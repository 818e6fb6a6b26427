#pragma once

#include <optional>

#include "fuzz/folder/files.h"
#include "fuzz/folder/folder.h"
#include "support/descriptor.h"

namespace midden::fuzz {

// An exclusive lock on a campaign's folder, needed to write its records. The kernel releases the
// lock when the process ends, even by SIGKILL. While it is held, the folder has a scratch work/.
class FolderLock {
 public:
  // If the folder is absent or empty, makes it a new campaign's. Throws std::runtime_error if it
  // holds something other than a campaign, or is locked already.
  explicit FolderLock(const Folder& folder);

  // Deletes a file that only reserves disk space, so that a full disk can take the last records.
  void release_reserve() const;

 private:
  Descriptor lock_;
  std::optional<TemporaryFolder> work_;
  std::filesystem::path reserve_;
};

// Whether any process holds the lock.
bool is_locked(const Folder& folder);

}  // namespace midden::fuzz
