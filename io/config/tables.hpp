#pragma once

#include "io/config/context.hpp"
#include "io/config/curve_file.hpp"
#include "io/config/setting.hpp"
#include "io/config/value_rules.hpp"
#include "io/text/column_units.hpp"

namespace surfheat::config {

/// `{ table, column, interpolation, period, of }`. Its values come in `unit`, and are checked
/// against the range.
Table read_table(const Setting& setting, const ValueRules& rules, const WantedUnit& unit,
                 const Context& context);

/// A list of pairs of numbers, or an array of two columns.
Curve read_rows(const Setting& list);

}  // namespace surfheat::config
