#pragma once

#include <string>
#include <vector>

#include "analysis/picture/colour_range.hpp"

namespace surfheat {

struct Tick {
  /// 0 at the low end of the range, and 1 at the high end.
  double share = 0;
  std::string label;
};

struct Ticks {
  std::vector<Tick> marks;
  /// What turns a label into its value, where values are too long to write out: "×10⁻⁹", or
  /// "×10⁻⁶ + 310.15". It is empty otherwise.
  std::string scale;
};

/// The multiples of 1, 2 or 5 times a power of ten that lie in a drawable range. There are at least
/// two, and no more than `most` if that is 5 or more.
Ticks round_ticks(const ColourRange& range, int most);

}  // namespace surfheat
