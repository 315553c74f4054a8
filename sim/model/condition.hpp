#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "sim/model/value.hpp"

namespace surfheat {

enum class ConditionType {
  fixed,
  flux,
  power,
  convection,
  radiation,
  sunlight,
  rate,
  heating,
  perfusion
};

constexpr std::array<std::string_view, 9> names_of(ConditionType /*type*/) {
  return {"fixed",    "flux", "power",   "convection", "radiation",
          "sunlight", "rate", "heating", "perfusion"};
}

/// Of a wall. The front is where the normal points.
enum class WallSide { front, back };

constexpr std::array<std::string_view, 2> names_of(WallSide /*side*/) {
  return {"front", "back"};
}

/// A beam of parallel light. All its values may depend on t.
struct Sun {
  /// W/m^2, across the beam.
  Value flux;
  /// Towards the sun, of any length.
  std::array<Value, 3> direction;
};

/// An entry of [[conditions]]. Its key is "conditions." and its index.
///
///     type        value                           may depend on
///     fixed       temperature                     position, t
///     flux        W/m^2, inward                   position, t, T
///     power       W, spread evenly                t
///     convection  h in W/(m^2 K), not negative    position, t, T
///     radiation   emissivity, 0 to 1              position, t, T
///     sunlight    absorptivity, 0 to 1            position, t, T
///     rate        K/s                             position, t, T
///     heating     W/m^3                           position, t, T
///     perfusion   W/(m^3 K), not negative         position, t, T
///
/// Only `fixed` and `rate` work without a wall, and radiation needs a temperature unit.
struct Condition {
  std::string name;
  ConditionType type = ConditionType::fixed;
  std::string region = "all";
  Value value;
  /// For convection, radiation and perfusion: the temperature that it draws towards. It may depend
  /// on position and t.
  Value ambient;
  /// For convection, radiation and sunlight on faces: 1 or 2.
  int sides = 1;
  /// For a condition on one side of a shell's faces, if the user has said which.
  std::optional<WallSide> side;
  /// For heating: the value is the whole region's watts, spread evenly.
  bool is_total = false;
  /// For radiation: whether its faces see others, or only the surroundings.
  bool exchanges = true;
  /// For sunlight.
  std::optional<Sun> sun;
  /// For sunlight that names neither `side` nor `sides`: it acts on whichever the light reaches.
  bool takes_any_side = false;
  /// For `fixed` and `rate`: the species that it acts on, in place of the temperature.
  std::optional<int> species;
  /// It is a species' own rate, which other species' rates may have to cancel exactly.
  bool is_kinetic = false;
};

/// Whether it acts in the material, and not on its faces.
inline bool acts_inside(const Condition& condition) {
  return condition.type >= ConditionType::rate;
}

inline bool has_ambient(const Condition& condition) {
  return condition.type == ConditionType::convection ||
         condition.type == ConditionType::radiation || condition.type == ConditionType::perfusion;
}

/// Whether what it absorbs depends on what its faces see.
inline bool looks_around(const Condition& condition) {
  return condition.sun || (condition.type == ConditionType::radiation && condition.exchanges);
}

inline bool is_source(const Condition& condition) {
  return condition.type != ConditionType::fixed && !has_ambient(condition);
}

/// Whether it is a source that depends on T or a species.
inline bool is_reaction(const Condition& condition) {
  return is_source(condition) && condition.value.uses(Variable::temperature);
}

}  // namespace surfheat
