#pragma once

#include <memory>

#include "core/index.hpp"

namespace surfheat {

/// One value for each row, in the memory and precision of the back end that made it.
class FieldStorage {
 public:
  virtual ~FieldStorage() = default;
};

using Field = std::unique_ptr<FieldStorage>;

/// A run of a field's rows, such as those of one species. By default, all.
struct Rows {
  Index first = 0;
  Index count = no_index;

  /// `all` is the field's number of rows.
  Index count_among(Index all) const { return count == no_index ? all : count; }
};

}  // namespace surfheat
