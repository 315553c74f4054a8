#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "sim/model/value.hpp"

namespace surfheat {

/// Conduction that differs along a direction and across it. Neither depends on t or T.
struct Anisotropic {
  Value along;
  Value across;
  /// A formula of place for each component, or an array with three. It is projected onto each
  /// triangle.
  std::variant<std::array<Expression, 3>, ArrayName> direction;
  /// Of the direction, for messages.
  std::string key;
};

/// A single value may depend on t and T.
using Conduction = std::variant<Value, Anisotropic>;

/// Heat that is taken up evenly between two temperatures, which may be the same.
struct LatentHeat {
  /// J/kg. It may be 0.
  Value value;
  double solidus = 0;
  double liquidus = 0;
};

/// What a region sets; the rest stays as it was. `conduction` may depend on t and T, and the
/// density and the specific heat on T.
struct MaterialProperties {
  std::string region = "all";
  /// Conductivity in W/(m K), or diffusivity in m^2/s.
  std::optional<Conduction> conduction;
  std::optional<Value> density;        ///< kg/m^3
  std::optional<Value> specific_heat;  ///< J/(kg K)
  std::optional<Value> thickness;      ///< m
  std::optional<LatentHeat> latent_heat;
};

struct Material {
  /// It has a conductivity, a density and a specific heat, and a shell has a thickness. Otherwise
  /// any quantity diffuses, with a diffusivity alone, and capacity is area in m^2, or volume in
  /// m^3.
  bool is_thermal = false;
  /// The first covers "all" and sets every property. The others are [[material.regions]], in
  /// order, and later ones win.
  std::vector<MaterialProperties> layers;
  /// `material.layers`: a shell's unknowns through its wall, if the user has said how many.
  std::optional<int> wall_layers;

  bool melts() const {
    return std::ranges::any_of(layers, [](const MaterialProperties& layer) {
      return layer.latent_heat && !layer.latent_heat->value.is_like(0.0);
    });
  }
  /// Whether its heat is other than proportional to T.
  bool has_enthalpy() const {
    return melts() || std::ranges::any_of(layers, [](const MaterialProperties& layer) {
             return (layer.density && layer.density->uses(Variable::temperature)) ||
                    (layer.specific_heat && layer.specific_heat->uses(Variable::temperature));
           });
  }

  static Material diffusive(Conduction diffusivity) {
    return {false, {{.conduction = std::move(diffusivity)}}};
  }
  static Material wall(Conduction conductivity, Value density, Value specific_heat,
                       Value thickness) {
    return {true,
            {{"all", std::move(conductivity), std::move(density), std::move(specific_heat),
              std::move(thickness)}}};
  }
};

}  // namespace surfheat
