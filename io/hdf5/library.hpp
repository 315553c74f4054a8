#pragma once

// Opens files with HDF5's C++ API. They take no lock, so that what a run is writing can be read,
// and the library prints nothing.

#include <H5Cpp.h>

#include <filesystem>
#include <functional>
#include <string>

#include "io/hdf5/error.hpp"

namespace surfheat::hdf5 {

/// Of this thread's last failure. An H5::Exception names only the function that failed.
std::string last_cause();

/// Returns what `work` does, and turns an H5::Exception into an Error.
template <class Work>
auto with_causes(const Work& work) {
  try {
    return work();
  } catch (const H5::Exception&) {
    throw Error(last_cause());
  }
}

/// For the calls that the C++ API lacks.
template <class Status>
Status checked(Status status) {
  return status >= 0 ? status : throw Error(last_cause());
}

/// With `may_be_short`, what is missing at its end reads as zeros.
H5::H5File open_file(const std::filesystem::path& path, bool may_be_short = false);

/// Has `fill` write a new file, and closes it.
void write_file(const std::filesystem::path& path,
                const std::function<void(const H5::Group& root)>& fill);

}  // namespace surfheat::hdf5
