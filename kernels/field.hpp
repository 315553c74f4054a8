#pragma once

#include <memory>

namespace surfheat {

/// One value for each row, in the memory and precision of the back end that made it.
class FieldStorage {
 public:
  virtual ~FieldStorage() = default;
};

using Field = std::unique_ptr<FieldStorage>;

}  // namespace surfheat
