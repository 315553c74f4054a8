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

/// Data to compare the history with.
struct MeasuredCurve {
  /// Such as "mean:tip". Empty if there is a `model`.
  std::string column;
  /// At least one, never falling, and within the run. The values are finite.
  std::vector<double> times;
  std::vector<double> values;
  /// A formula of t and of `model_columns`, which it reads as species.
  std::optional<Expression> model;
  std::vector<std::string> model_columns;
  /// The standard deviation of a value, if the user has given one.
  std::optional<double> sigma;
  /// The config's, such as "measured" or "measured.1".
  std::string key = "measured";

  /// Those that it is compared with.
  std::vector<std::string> columns() const { return model ? model_columns : std::vector{column}; }
  /// From their numbers at a time.
  double modelled(double time, const double* readings) const {
    return model ? (*model)({.time = time, .species = readings}) : *readings;
  }
};

/// A temperature whose first arrival is timed at each vertex.
struct Threshold {
  /// Of its field, such as "time_to:85".
  std::string name;
  double temperature = 0;
  /// It is reached at or below `temperature`, not at or above.
  bool is_for_cooling = false;
  /// In place of the first arrival: when it last fell back through `temperature`.
  bool is_return = false;
};

/// A field beside the temperature. Its key is "species." and its index.
struct Species {
  std::string name;
  /// With a diffusivity alone. For one that stays put, that is only a stand-in.
  Material material;
  bool is_mobile = true;
  /// As for the temperature.
  std::vector<InitialTemperature> initial;
  /// Per second.
  Value rate;
  bool follows_peaks = false;
  std::vector<Threshold> thresholds;
};

/// A switch with two set points, which differ. Its key is "controls." and its index.
struct Control {
  std::string name;
  /// A column of the history.
  std::string sensor;
  /// It comes on when the sensor reaches the first from the side of the second, and the reverse.
  double on_at = 0;
  double off_at = 0;
  /// If the sensor starts between the two.
  bool starts_on = false;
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
  std::vector<MeasuredCurve> measured;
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
  /// Without one there are species, and `material` and `initial` are empty.
  bool has_temperature = true;
  std::vector<Species> species;
  std::vector<Control> controls;

  /// The temperature, if there is one, and then the species.
  int field_count() const { return static_cast<int>(species.size()) + (has_temperature ? 1 : 0); }
  /// Those of every field, one after another.
  Material all_materials() const {
    Material all = material;
    for (const Species& each : species) {
      all.layers.insert(all.layers.end(), each.material.layers.begin(), each.material.layers.end());
    }
    return all;
  }
};

/// Calls `visit(value)` for every value of a material, and for their maps.
template <class AnyMaterial, class Visit>
void for_each_property(AnyMaterial& material, const Visit& visit) {
  for (auto& layer : material.layers) {
    auto* conduction = layer.conduction ? &*layer.conduction : nullptr;
    if (auto* anisotropic = std::get_if<Anisotropic>(conduction)) {
      with_maps(anisotropic->along, visit);
      with_maps(anisotropic->across, visit);
    } else if (auto* value = std::get_if<Value>(conduction)) {
      with_maps(*value, visit);
    }
    for (auto* property : {&layer.density, &layer.specific_heat, &layer.thickness}) {
      if (*property) {
        with_maps(**property, visit);
      }
    }
    if (layer.latent_heat) {
      with_maps(layer.latent_heat->value, visit);
    }
  }
}

/// The same for a Problem's material, initial field, species and conditions.
template <class AnyProblem, class Visit>
void for_each_value(AnyProblem& problem, const Visit& visit) {
  const auto visit_field = [&](auto& field) {
    for_each_property(field.material, visit);
    for (auto& initial : field.initial) {
      with_maps(initial.temperature, visit);
    }
  };
  visit_field(problem);
  for (auto& species : problem.species) {
    visit_field(species);
    with_maps(species.rate, visit);
  }
  for (auto& condition : problem.conditions) {
    with_maps(condition.value, visit);
    with_maps(condition.ambient, visit);
    if (condition.sun) {
      visit(condition.sun->flux);
      for (auto& part : condition.sun->direction) {
        visit(part);
      }
    }
  }
}

}  // namespace surfheat
