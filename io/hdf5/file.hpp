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

  /// Claims disk space for that many more bytes, so that a full disk shows before the work.
  void reserve(std::int64_t bytes) const;

  /// Hands everything to the operating system, gives back what was reserved but not used, and
  /// closes the file. Until then it is not whole.
  void finish();

 private:
  using Group::Group;

  int descriptor() const;
  std::int64_t size() const;
};

}  // namespace surfheat::hdf5
