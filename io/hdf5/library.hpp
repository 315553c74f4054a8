#pragma once

// Private to this folder: the only header that names HDF5's own types.

#include <hdf5.h>

#include <span>
#include <string>
#include <vector>

#include "io/hdf5/crash_guard.hpp"
#include "io/hdf5/object.hpp"
#include "mesh/surface.hpp"

namespace surfheat::hdf5 {

/// Stops the library from printing its error stack. Call it before any other HDF5 function.
void prepare_library();

/// Throws Error with the innermost cause on the library's error stack.
[[noreturn]] void throw_last_error();

template <class Status>
Status checked(Status status) {
  if (status < 0) {
    throw_last_error();
  }
  return status;
}

hid_t native_type(ScalarType type);

/// Variable-length strings. UTF-8 passes through, but is declared as ASCII, or VTK cannot read it.
Handle text_type();

Handle make_space(const std::vector<hsize_t>& shape);

/// The strings of an attribute or a dataset, of fixed or variable length. `read(type, buffer)`
/// reads all `count` of them.
template <class Read>
std::vector<std::string> read_strings(const Handle& type, std::size_t count, const Read& read) {
  std::vector<std::string> strings;
  if (checked(H5Tis_variable_str(type.id())) > 0) {
    std::vector<char*> pointers(count);
    // Zeros in the heap of strings make HDF5 loop for ever. A sound string takes microseconds.
    const ReadingDeadline deadline(2 + static_cast<std::time_t>(count / 10'000));
    checked(read(type.id(), static_cast<void*>(pointers.data())));
    for (char* pointer : pointers) {
      strings.emplace_back(pointer == nullptr ? "" : pointer);
      H5free_memory(pointer);
    }
    return strings;
  }
  const std::size_t length = H5Tget_size(type.id());
  std::string padded(count * length, '\0');
  checked(read(type.id(), padded.data()));
  for (std::size_t i = 0; i < count; ++i) {
    const std::string field = padded.substr(i * length, length);
    strings.push_back(field.substr(0, field.find('\0')));
  }
  return strings;
}

}  // namespace surfheat::hdf5
