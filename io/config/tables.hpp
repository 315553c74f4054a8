#pragma once

#include "io/config/context.hpp"
#include "io/config/setting.hpp"
#include "io/config/value_rules.hpp"
#include "io/text/column_units.hpp"

namespace surfheat::config {

/// `{ table, column, interpolation, period, of }`. Its values come in `unit`, and are checked
/// against the range.
Table read_table(const Setting& setting, const ValueRules& rules, const WantedUnit& unit,
                 const Context& context);

}  // namespace surfheat::config
