#pragma once

#include <span>
#include <string>
#include <vector>

namespace surfheat {

struct Series {
  std::string name;
  /// Those that are not finite are left out.
  std::span<const double> values;
  /// Measurements are dots, with no line between them.
  bool is_measured = false;
};

/// An SVG of each series against `times`, which rise and are in seconds. Its size is bounded
/// however many there are. `quantity` labels the axis of the values.
std::string line_plot(std::span<const double> times, const std::vector<Series>& series,
                      const std::string& quantity);

/// An SVG with a row for each series, and a dot at its one value.
std::string dot_plot(const std::vector<Series>& series, const std::string& quantity);

}  // namespace surfheat
