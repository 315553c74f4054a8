#pragma once

#include <hdf5.h>

#include <filesystem>

namespace surfheat::hdf5 {

/// Takes HDF5's writes to one new file, and hides a failure from it. A file whose closing fails
/// stays half closed in the library, which crashes on it when the process exits.
class OutputDriver {
 public:
  /// Makes the file, and sets `access` to write through this. Throws Error.
  OutputDriver(const std::filesystem::path& file, hid_t access);
  ~OutputDriver();
  OutputDriver(const OutputDriver&) = delete;
  OutputDriver& operator=(const OutputDriver&) = delete;

  /// Once HDF5 has closed the file. Throws Error with the cause of the first failure.
  void finish();

 private:
  struct File;

  void note_failure();

  int descriptor_ = -1;
  /// An errno. From then on, nothing is written.
  int failure_ = 0;
};

}  // namespace surfheat::hdf5
