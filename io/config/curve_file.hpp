#pragma once

#include <string>
#include <vector>

#include "io/config/context.hpp"
#include "io/config/setting.hpp"

namespace surfheat::config {

/// Equally many of each, in the file's order. An empty cell is NaN.
struct Curve {
  std::vector<double> knots;
  std::vector<double> values;
};

struct CurveColumns {
  /// The knots' column is named for this, or else is the first.
  Variable of = Variable::time;
  /// The key by which the user may pick the values' column.
  std::string column_key;
  /// Without that key, the values' column is the one of this name, or else the only other.
  std::string usual_name;
};

/// Two columns of the CSV file at `path`, a setting of `table`. Times are in seconds: a header such
/// as "time (min)" converts them.
Curve read_curve_file(const Setting& path, const Setting& table, const CurveColumns& wanted,
                      const Context& context);

}  // namespace surfheat::config
