#pragma once

#include "io/config/context.hpp"
#include "io/config/setting.hpp"
#include "io/config/value_rules.hpp"

namespace surfheat::config {

/// A value in any form that `rules` allow. A constant comes in SI; other forms carry their scale.
/// Constants and tables are checked against the range. `{ file }` and `{ image }` are left empty,
/// and added to the context's inputs.
Value read_value(const Setting& setting, const ValueRules& rules, const Context& context);

Expression read_expression(const Setting& setting, const ValueRules& rules, const Context& context);
/// One that holds between the points too, and so reads no map.
Expression read_formula_of_place(const Setting& setting, const Context& context);

ColumnChoice read_column_choice(const Setting& setting);

}  // namespace surfheat::config
