#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "sim/model/condition.hpp"
#include "sim/model/material.hpp"
#include "sim/model/region.hpp"

namespace surfheat {

enum class TemperatureUnit { celsius, kelvin };

/// The temperature at the start, on the vertices of a region. It does not depend on t or T.
struct InitialTemperature {
  Value temperature;
  std::string region = "all";
};

/// In seconds.
struct TimeSettings {
  /// When frames are saved: rising, from 0, and the last is the end of the run. A steady state has
  /// the one frame at 0, and no value that depends on t.
  std::vector<double> frame_times;
  /// The fixed step of Method::euler.
  std::optional<double> step;
  std::optional<double> max_step;
  bool steady = false;
};

/// The value at the surface point nearest to `point`. Lengths are in the geometry's unit.
struct Probe {
  std::string name;
  Vec3 point;
  /// How far the surface may be. By default, twice the longest edge of the nearest triangle.
  std::optional<double> max_distance;
  /// Of a wall. Without it, the mean through the wall.
  std::optional<WallSide> side;
};

/// Data to compare one column of the history with.
struct MeasuredCurve {
  /// Such as "mean:tip".
  std::string column;
  /// At least one, never falling, and within the run. The values are finite.
  std::vector<double> times;
  std::vector<double> values;
};

/// A temperature whose first arrival is timed at each vertex.
struct Threshold {
  /// Of its field, such as "time_to:85".
  std::string name;
  double temperature = 0;
  /// It is reached at or below `temperature`, not at or above.
  bool is_for_cooling = false;
};

/// An entry of [[contacts]]. Its key is "contacts." and its index. With neither `conductance` nor
/// `total`, the two regions are bonded.
struct Contact {
  std::string name;
  std::array<std::string, 2> between;
  /// W/(m^2 K)
  std::optional<double> conductance;
  /// W/K
  std::optional<double> total;
  /// The farthest that they may lie apart, in the geometry's unit.
  std::optional<double> gap;
};

/// The physics of a run, apart from its geometry and from how it is solved.
struct Problem {
  std::optional<TemperatureUnit> temperature_unit;
  Material material;
  /// The first covers "all". The others are [[initial.regions]], in order, and later ones win. A
  /// steady state may have none.
  std::vector<InitialTemperature> initial;
  /// In the order of the config.
  std::vector<RegionDefinition> regions;
  /// The names in geometry.remove.
  std::vector<std::string> removed_regions;
  std::vector<Condition> conditions;
  TimeSettings time;
  std::vector<Probe> probes;
  std::optional<MeasuredCurve> measured;
  /// Whether each vertex's peak is followed between the frames. Thresholds need that, but for a
  /// steady solid's, which only measure volumes.
  bool follows_peaks = false;
  std::vector<Threshold> thresholds;
  std::vector<Contact> contacts;
  /// Whether the surface bounds the material, and is not itself a wall.
  bool is_solid = false;
  /// A solid's, in the geometry's unit, if the user has chosen it.
  std::optional<double> cell_size;
  /// Whether the thermal dose is followed too. That needs the peaks, and a temperature unit.
  bool follows_dose = false;
  /// In minutes at 43 C: the history has a solid's volume at or above each.
  std::vector<double> doses;
};

/// Calls `visit(value)` for every value of a Problem's material, initial field and conditions.
template <class AnyProblem, class Visit>
void for_each_value(AnyProblem& problem, const Visit& visit) {
  for (auto& layer : problem.material.layers) {
    auto* conduction = layer.conduction ? &*layer.conduction : nullptr;
    if (auto* anisotropic = std::get_if<Anisotropic>(conduction)) {
      visit(anisotropic->along);
      visit(anisotropic->across);
    } else if (auto* value = std::get_if<Value>(conduction)) {
      visit(*value);
    }
    for (auto* property : {&layer.density, &layer.specific_heat, &layer.thickness}) {
      if (*property) {
        visit(**property);
      }
    }
  }
  for (auto& initial : problem.initial) {
    visit(initial.temperature);
  }
  for (auto& condition : problem.conditions) {
    visit(condition.value);
    visit(condition.ambient);
    if (condition.sun) {
      visit(condition.sun->flux);
      for (auto& part : condition.sun->direction) {
        visit(part);
      }
    }
  }
}

}  // namespace surfheat
