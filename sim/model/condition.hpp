#pragma once

#include <array>
#include <string>
#include <string_view>

#include "sim/model/value.hpp"

namespace surfheat {

enum class ConditionType { fixed, flux, power, convection, radiation, rate };

constexpr std::array<std::string_view, 6> names_of(ConditionType /*type*/) {
  return {"fixed", "flux", "power", "convection", "radiation", "rate"};
}

/// An entry of [[conditions]]. Its key is "conditions." and its index.
///
///     type        value                           may depend on
///     fixed       temperature                     position, t
///     flux        W/m^2, inward                   position, t, T
///     power       W, spread evenly                t
///     convection  h in W/(m^2 K), not negative    position, t, T
///     radiation   emissivity, 0 to 1              position, t, T
///     rate        K/s                             position, t, T
///
/// Only `fixed` and `rate` work without a wall, and radiation needs a temperature unit.
struct Condition {
  std::string name;
  ConditionType type = ConditionType::fixed;
  std::string region = "all";
  Value value;
  /// For convection and radiation: the surroundings' temperature. It may depend on position and t.
  Value ambient;
  /// For convection and radiation on faces: 1 or 2.
  int sides = 1;
};

/// Whether it is a source that depends on T.
inline bool is_reaction(const Condition& condition) {
  return (condition.type == ConditionType::flux || condition.type == ConditionType::rate) &&
         condition.value.uses(Variable::temperature);
}

}  // namespace surfheat
