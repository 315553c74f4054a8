#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "sim/model/material.hpp"

namespace surfheat {

/// A way in which some of a material's heat differs from a constant capacity's.
struct CapacityLaw {
  /// Formulas or tables of T, each 1 where the capacities are frozen. The capacity goes as their
  /// product.
  std::vector<Value> factors;
  /// If it is set, the law is this heat's, and the factors are the density's alone.
  std::optional<std::pair<double, double>> melting_range;
  /// By node: the joules per kelvin, or the latent joules, that follow it, over all its J/K.
  std::vector<double> shares;
};

/// With each density and specific heat as it is at `temperature`. Throws SettingError for one that
/// is no product of a part for place and one for T.
Material frozen_at(const Material& material, double temperature);

/// The J/K of each node, in a material that is constant.
using CapacityOf = std::function<std::vector<double>(const Material&)>;

/// Those that hold somewhere. They are measured by `capacity_of`, so each is as true to its
/// regions' outlines as the capacities are.
std::vector<CapacityLaw> capacity_laws(const Material& material, double temperature,
                                       const CapacityOf& capacity_of);

}  // namespace surfheat
