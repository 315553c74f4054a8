#pragma once

#include <cstdint>
#include <filesystem>

#include "io/hdf5/group.hpp"

namespace surfheat::hdf5 {

/// An open file, which is also its own root group. It takes no lock, so that a viewer can open what
/// a run is still writing. Everything here throws Error, and prints nothing.
class File : public Group {
 public:
  static File open(const std::filesystem::path& path);
  static File create(const std::filesystem::path& path);

  /// Claims disk space for that many more bytes. A disk that fills up in the middle of a change
  /// would leave the whole file unreadable; this way it fails before the change starts.
  void reserve(std::int64_t bytes) const;

  /// Hands everything to the operating system, and gives back what was reserved but not used.
  void flush() const;

  /// Groups and datasets that are still open keep the file open, but have nothing left to write.
  void finish();

 private:
  using Group::Group;

  int descriptor() const;
  std::int64_t size() const;
};

}  // namespace surfheat::hdf5
