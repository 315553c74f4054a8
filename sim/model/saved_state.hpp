#pragma once

#include <map>
#include <string>
#include <vector>

namespace surfheat {

/// All that a run needs to go on from between two steps, as named lists of numbers. The names and
/// their meanings are part of the checkpoint's format.
using SavedState = std::map<std::string, std::vector<double>>;

}  // namespace surfheat
