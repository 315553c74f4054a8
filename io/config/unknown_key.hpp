#pragma once

#include "core/errors.hpp"

namespace surfheat {

/// A key that no config may have in that place, whatever its value.
class UnknownKey : public BadInput {
 public:
  using BadInput::BadInput;
};

}  // namespace surfheat
