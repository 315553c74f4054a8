#pragma once

#include "io/config/context.hpp"
#include "io/config/setting.hpp"
#include "io/config/value_rules.hpp"

namespace surfheat::config {

/// `{ table, column, interpolation, period, of }`. Its values stay as they are written; times
/// `scale`, they are checked against the range.
Table read_table(const Setting& setting, const ValueRules& rules, double scale,
                 const Context& context);

}  // namespace surfheat::config
