#pragma once

#include <stdexcept>

namespace surfheat::hdf5 {

/// The message gives the cause; whoever opened the file adds its name.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace surfheat::hdf5
