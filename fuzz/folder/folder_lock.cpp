#include "fuzz/folder/folder_lock.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <cerrno>
#include <system_error>

#include "fuzz/folder/records.h"

namespace midden::fuzz {
namespace {

constexpr std::size_t reserve_bytes = 1U << 20U;

// This uses fcntl and not flock(2), because is_locked() must test the lock without taking it.
struct flock whole_file_lock() {
  struct flock lock{};
  lock.l_type = F_WRLCK;
  lock.l_whence = SEEK_SET;
  return lock;
}

Descriptor take_lock(const Folder& folder) {
  Descriptor file(::open(folder.lock().c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  struct flock lock = whole_file_lock();
  if (file.is_open() && ::fcntl(file.number(), F_OFD_SETLK, &lock) == 0) return file;
  if (errno == EAGAIN) {
    throw std::runtime_error(
        fmt::format("another campaign is running in {}; `midden-fuzz report` shows how it is doing",
                    folder.path().string()));
  }
  throw std::system_error(errno, std::generic_category(), "cannot lock " + folder.path().string());
}

}  // namespace

FolderLock::FolderLock(const Folder& folder) : reserve_(folder.work() / "reserve") {
  const std::vector<std::filesystem::path> entries = entries_of(created(folder.path()));
  if (exists(folder.manifest())) {
    check_manifest(folder);
  } else if (!entries.empty() && entries != std::vector{folder.lock()}) {
    throw std::runtime_error(
        fmt::format("{} is not empty, and holds no campaign; give --out a new or empty folder",
                    folder.path().string()));
  }
  lock_ = take_lock(folder);
  if (!exists(folder.manifest())) store_manifest(folder);

  remove_all(folder.work());  // a campaign that was killed leaves it behind
  work_.emplace(folder.work());
  write_atomically(reserve_, std::string(reserve_bytes, '.'));
}

void FolderLock::release_reserve() const {
  std::error_code ignored;
  remove(reserve_, ignored);
}

bool is_locked(const Folder& folder) {
  const Descriptor file(::open(folder.lock().c_str(), O_RDONLY | O_CLOEXEC));
  struct flock lock = whole_file_lock();
  return file.is_open() && ::fcntl(file.number(), F_OFD_GETLK, &lock) == 0 &&
         lock.l_type != F_UNLCK;
}

}  // namespace midden::fuzz
