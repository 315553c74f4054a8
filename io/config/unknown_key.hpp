#pragma once

#include "mesh/input_error.hpp"

namespace surfheat {

/// A key that no config may have in that place, whatever its value.
class UnknownKey : public InputError {
 public:
  using InputError::InputError;
};

}  // namespace surfheat
