#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "sim/model/expression.hpp"

namespace surfheat {

/// A point array of the geometry, by name.
struct ArrayName {
  std::string name;
};

/// One number for each vertex of the geometry, in the user's order.
struct VertexValues {
  std::vector<double> values;
};

/// A quantity that may vary over the surface.
using Value = std::variant<Expression, ArrayName, VertexValues>;

/// Any diffusing quantity. Capacity is then area, in m^2.
struct Diffusive {
  double diffusivity = 0;  ///< m^2/s
};

/// A thin wall that conducts heat.
struct Thermal {
  double conductivity = 0;   ///< W/(m K)
  double density = 0;        ///< kg/m^3
  double specific_heat = 0;  ///< J/(kg K)
  double thickness = 0;      ///< m
};

using Material = std::variant<Diffusive, Thermal>;

enum class TemperatureUnit { celsius, kelvin };

/// In seconds.
struct TimeSettings {
  /// When frames are saved: rising, from 0, and the last is the end of the run.
  std::vector<double> frame_times;
  /// The fixed step of Method::euler.
  std::optional<double> step;
  std::optional<double> max_step;
};

/// The value at the surface point nearest to `point`. Lengths are in the geometry's unit.
struct Probe {
  std::string name;
  Vec3 point;
  /// How far the surface may be. By default, twice the longest edge of the nearest triangle.
  std::optional<double> max_distance;
};

/// The physics of a run, apart from its geometry and from how it is solved.
struct Problem {
  std::optional<TemperatureUnit> temperature_unit;
  Material material;
  Value initial_temperature;
  TimeSettings time;
  std::vector<Probe> probes;
};

}  // namespace surfheat
