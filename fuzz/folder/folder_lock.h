#pragma once

#include <optional>

#include "fuzz/folder/files.h"
#include "fuzz/folder/folder.h"
#include "support/descriptor.h"

namespace midden::fuzz {

// The sole right to write a campaign's records. The kernel holds it, so it ends with the process,
// however that ends. While it lasts, the folder has a work/ for scratch.
class FolderLock {
 public:
  // Makes a campaign's folder of one that is absent or empty. Throws std::runtime_error if the
  // folder holds something else, or is claimed.
  explicit FolderLock(const Folder& folder);

  // Frees the room that was set aside so that a full disk can still take the last records.
  void spend_reserve() const;

 private:
  Descriptor lock_;
  std::optional<TemporaryFolder> work_;
  std::filesystem::path reserve_;
};

bool is_claimed(const Folder& folder);

}  // namespace midden::fuzz
