#pragma once

#include <string_view>

#include "io/config/setting.hpp"

namespace surfheat::config {

/// A number, or `{ value, unit }` of the same dimension as `si_unit`. The result is in SI.
double read_quantity(const Setting& setting, std::string_view si_unit);
double read_positive_quantity(const Setting& setting, std::string_view si_unit);

/// How many of `si_unit` the unit that `name` spells is.
double read_unit(const Setting& name, std::string_view si_unit);

/// People write "2 mm". As an expression, it would draw only a puzzling complaint about 'mm'.
void refuse_unit_in_text(const Setting& setting, std::string_view si_unit);

}  // namespace surfheat::config
