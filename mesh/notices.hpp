#pragma once

#include <string>

namespace surfheat {

/// Where library code tells the user something without stopping. The base class drops it all.
class Notices {
 public:
  virtual ~Notices() = default;

  /// A choice that was made for the user.
  virtual void note(const std::string& /*message*/) {}
  /// Something that may make the result other than the user expects.
  virtual void warn(const std::string& /*message*/) {}
};

}  // namespace surfheat
