#include "io/result/folder_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "core/errors.hpp"

namespace surfheat {

namespace fs = std::filesystem;

FolderLock::FolderLock(const fs::path& folder) {
  // A run that is refused takes its new folder with it, perhaps just as this one comes.
  constexpr int most_attempts = 3;
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    fs::path partial;
    for (const fs::path& name : folder) {
      partial /= name;
      std::error_code fault;
      if (!fs::is_directory(partial, fault) && fs::create_directory(partial, fault)) {
        made_.insert(made_.begin(), partial);
      }
      if (fault && attempt + 1 == most_attempts) {
        throw BadInput(partial, "cannot be made: " + fault.message());
      }
    }
    if (take(folder)) {
      return;
    }
  }
  throw BadInput(folder, "cannot be opened as a folder");
}

FolderLock::~FolderLock() {
  for (const fs::path& folder : made_) {
    rmdir(folder.c_str());
  }
  // Closing would not free the lock while a child of another thread has a copy of the descriptor.
  flock(descriptor_, LOCK_UN);
  close(descriptor_);
}

bool FolderLock::take(const fs::path& folder) {
  descriptor_ = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor_ < 0) {
    return false;
  }
  // Any other failure means a file system without locks, where a run must still be possible.
  if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(descriptor_);
    throw BadInput(folder,
                   "is in use by another run. Wait for that to end, or choose another folder");
  }
  struct stat held{};
  struct stat named{};
  if (fstat(descriptor_, &held) == 0 && stat(folder.c_str(), &named) == 0 &&
      held.st_ino == named.st_ino) {
    return true;
  }
  close(descriptor_);
  return false;
}

}  // namespace surfheat
