#pragma once

#include <stdexcept>

namespace surfheat {

class Interrupted : public std::runtime_error {
 public:
  Interrupted() : std::runtime_error("interrupted") {}
};

/// From now on, the first Ctrl-C or SIGTERM only asks the work to stop. A second ends the process.
void defer_interruptions();

/// Throws Interrupted if one has come.
void stop_if_interrupted();

}  // namespace surfheat
