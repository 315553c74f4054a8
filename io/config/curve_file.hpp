#pragma once

#include <string>
#include <vector>

#include "io/config/context.hpp"
#include "io/config/setting.hpp"
#include "io/text/column_units.hpp"

namespace surfheat::config {

/// Equally many of each, in the file's order. An empty cell is NaN.
struct Curve {
  std::vector<double> knots;
  std::vector<double> values;
};

struct CurveColumns {
  Variable of = Variable::time;
  /// The key by which the user may pick the values' column.
  std::string column_key;
  /// Without that key, the values' column is the only one of this name, or else the only other.
  std::string usual_name;
  WantedUnit unit;
};

/// The config's `temperature_unit`, which may be unset.
WantedUnit field_unit(std::optional<TemperatureUnit> unit);

/// Two columns of the CSV file at `path`, a setting of `table`. Times come in seconds, temperatures
/// in `temperature_unit`, and values in the wanted unit.
Curve read_curve_file(const Setting& path, const Setting& table, const CurveColumns& wanted,
                      const Context& context);

}  // namespace surfheat::config
